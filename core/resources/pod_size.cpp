#include "resources/pod_size.hpp"

#include <stdexcept>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

using Term = PodSize::Term;

Quantity readAmount(const Field& field) {
  const std::string text = plainText(field.json());
  try {
    const auto amount = Quantity::parse(trim(text));
    if (!amount) {
      field.fail(fmt::format("{} is not a quantity; write it like 500m, 2, 1.5Gi or 4G", inQuotes(text)));
    }
    if (*amount < Quantity()) field.fail(fmt::format("{} is negative; ask for zero or more", inQuotes(text)));
    return amount->roundedToMilli();
  } catch (const std::overflow_error&) {
    field.fail(fmt::format("{} is above the largest quantity, 2^63 - 1; check its unit", inQuotes(text)));
  }
}

ResourceList readAmounts(const Field& mapping) {
  ResourceList amounts;
  // Kubernetes reads a null amount as zero, which keeps the limit from standing in for it.
  for (const auto& field : mapping.members()) {
    amounts.set(field.key(), field ? readAmount(field) : Quantity());
  }
  return amounts;
}

/// A limit stands in for a missing request, unless the resource is among `alreadyAsked`.
Term readTerm(Term::Effect effect, std::string source, const Field& resources,
              const ResourceList& alreadyAsked = {}) {
  Term term{effect, std::move(source), readAmounts(resources["requests"])};
  const ResourceList limits = readAmounts(resources["limits"]);
  for (const auto& [name, limit] : limits.amounts()) {
    if (term.amounts.has(name) || alreadyAsked.has(name)) continue;
    term.amounts.set(name, limit);
    term.fromLimits.push_back(name);
  }
  return term;
}

Term containerTerm(std::string_view sort, const Field& container) {
  return readTerm(Term::Effect::add, fmt::format("{} {}", sort, container["name"].text()),
                  container["resources"]);
}

Term podLevelTerm(const Field& resources, const ResourceList& containers) {
  // Huge pages cannot be overcommitted, so their limit is the request whatever the containers ask.
  ResourceList elastic;
  for (const char* name : {"cpu", "memory"}) {
    if (containers.has(name)) elastic.set(name, {});
  }
  Term term = readTerm(Term::Effect::replace, "pod-level resources", resources, elastic);
  ResourceList supported;
  for (const auto& [name, amount] : term.amounts.amounts()) {
    if (name == "cpu" || name == "memory" || name.starts_with("hugepages-")) supported.set(name, amount);
  }
  term.amounts = std::move(supported);
  return term;
}

void apply(PodSize& size, Term term) {
  switch (term.effect) {
    case Term::Effect::add:
      size.requests = std::move(size.requests) + term.amounts;
      break;
    case Term::Effect::atLeast:
      size.requests = largerOf(std::move(size.requests), term.amounts);
      break;
    case Term::Effect::replace:
      for (const auto& [name, amount] : term.amounts.amounts()) size.requests.set(name, amount);
      break;
  }
  size.terms.push_back(std::move(term));
}

PodSize sizeOfSpec(const Field& spec) {
  PodSize size;
  for (const auto& container : spec["containers"].elements()) {
    apply(size, containerTerm("container", container));
  }

  // An init container runs alone, except for the sidecars that were started before it.
  ResourceList sidecars;
  std::vector<Term> initPeaks;
  for (const auto& container : spec["initContainers"].elements()) {
    if (container["restartPolicy"].text() == "Always") {
      Term sidecar = containerTerm("sidecar", container);
      sidecars = std::move(sidecars) + sidecar.amounts;
      apply(size, std::move(sidecar));
    } else {
      Term& peak = initPeaks.emplace_back(containerTerm("init container", container));
      peak.effect = Term::Effect::atLeast;
      peak.amounts = std::move(peak.amounts) + sidecars;
      if (!sidecars.empty()) peak.source += " with the sidecars before it";
    }
  }
  for (auto& peak : initPeaks) apply(size, std::move(peak));

  if (const Field resources = spec["resources"]) apply(size, podLevelTerm(resources, size.requests));
  if (const Field overhead = spec["overhead"]) {
    apply(size, {Term::Effect::add, "overhead", readAmounts(overhead)});
  }
  return size;
}

}  // namespace

PodSize sizeOf(const Field& pod) {
  try {
    return sizeOfSpec(pod["spec"]);
  } catch (const std::overflow_error&) {
    pod["spec"].fail(
        "the containers together ask for more than the largest quantity, 2^63 - 1; check their units");
  }
}

void checkResources(const Field& resources) { readTerm(Term::Effect::add, "", resources); }

Json toJson(const ResourceList& resources) {
  Json map = Json::object();
  for (const auto& [name, amount] : resources.amounts()) appendMember(map, name) = amount.toString();
  return map;
}

}  // namespace gangline
