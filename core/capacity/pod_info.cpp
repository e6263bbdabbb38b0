#include "capacity/pod_info.hpp"

#include <algorithm>

#include "gang/keys.hpp"
#include "kube/metadata.hpp"

namespace gangline {
namespace {

constexpr const char* namespaceNameLabel = "kubernetes.io/metadata.name";

std::vector<AffinityTerm> requiredTermsOf(const Json& pod, const char* rule, const PodInfo& owner) {
  std::vector<AffinityTerm> terms;
  for (const Json& term : listAt(pod, {"spec", "affinity", rule, requiredRules})) {
    terms.push_back(AffinityTerm::read(term, owner));
  }
  return terms;
}

std::vector<HostPort> hostPortsOf(const Json& pod) {
  // On the host's network, the API server makes each containerPort a hostPort.
  const Json* onHost = find(pod, {"spec", "hostNetwork"});
  const char* const field = onHost != nullptr && *onHost == true ? "containerPort" : "hostPort";
  std::vector<HostPort> ports;
  const auto addPortsOf = [&](const Json& container) {
    for (const Json& port : listAt(container, {"ports"})) {
      const int number = intAt(port, {field}).value_or(0);
      const std::string_view protocol = textAt(port, {"protocol"});
      const std::string_view address = textAt(port, {"hostIP"});
      if (number <= 0) continue;
      ports.push_back({number, std::string(protocol.empty() ? "TCP" : protocol),
                       std::string(address == "0.0.0.0" ? "" : address)});
    }
  };
  for (const Json& container : listAt(pod, {"spec", "containers"})) addPortsOf(container);
  for (const Json& container : listAt(pod, {"spec", "initContainers"})) {
    if (textAt(container, {"restartPolicy"}) == "Always") addPortsOf(container);
  }
  return ports;
}

}  // namespace

AffinityTerm AffinityTerm::read(const Json& term, const PodInfo& owner) {
  AffinityTerm read{.topologyKey = std::string(textAt(term, {"topologyKey"})),
                    .selector = readSelector(child(term, "labelSelector")),
                    .namespaceSelector = readSelector(child(term, "namespaceSelector"))};
  for (const Json& name : listAt(term, {"namespaces"})) read.namespaces.insert(plainText(name));
  if (read.namespaces.empty() && !read.namespaceSelector) read.namespaces.insert(owner.namespaceName);
  for (const auto& [list, operation] : {std::pair{"matchLabelKeys", "In"}, {"mismatchLabelKeys", "NotIn"}}) {
    for (const Json& key : listAt(term, {list})) {
      const auto own = owner.labels.find(plainText(key));
      if (read.selector && own != owner.labels.end()) {
        read.selector->push_back({own->first, operation, {own->second}});
      }
    }
  }
  return read;
}

bool AffinityTerm::matches(const PodInfo& pod, const NamespaceLabels& known) const {
  if (!selector || !areMetBy(*selector, pod.labels)) return false;
  if (namespaces.contains(pod.namespaceName)) return true;
  if (!namespaceSelector) return false;
  if (const auto labels = known.find(pod.namespaceName); labels != known.end()) {
    return areMetBy(*namespaceSelector, labels->second);
  }
  return !needsNamespaceLabels() && areMetBy(*namespaceSelector, {{namespaceNameLabel, pod.namespaceName}});
}

bool AffinityTerm::needsNamespaceLabels() const {
  const auto isOfLabels = [](const Requirement& one) { return one.key != namespaceNameLabel; };
  return namespaceSelector && std::ranges::any_of(*namespaceSelector, isOfLabels);
}

bool HostPort::conflictsWith(const HostPort& other) const {
  return port == other.port && protocol == other.protocol &&
         (address.empty() || other.address.empty() || address == other.address);
}

PodInfo PodInfo::of(const Json& pod) {
  const Json* controller = controllerOf(pod);
  std::string_view workload = textAt(pod, FieldPath::label(keys::gang));
  if (workload.empty()) {
    workload = controller != nullptr ? textAt(*controller, {"name"}) : textAt(pod, {"metadata", "name"});
  }
  PodInfo info{.namespaceName = std::string(textAt(pod, {"metadata", "namespace"})),
               .workload = std::string(workload),
               .labels = labelsOf(pod),
               .hostPorts = hostPortsOf(pod),
               .isTerminating = gangline::isTerminating(pod)};
  info.antiAffinity = requiredTermsOf(pod, "podAntiAffinity", info);
  return info;
}

PodRules PodRules::of(const Json& pod) {
  PodRules rules{PodInfo::of(pod)};
  rules.affinity = requiredTermsOf(pod, "podAffinity", rules.info);
  for (const Json& constraint : listAt(pod, {"spec", "topologySpreadConstraints"})) {
    if (textAt(constraint, {"whenUnsatisfiable"}) == "ScheduleAnyway") continue;
    AffinityTerm term = AffinityTerm::read(constraint, rules.info);
    if (term.selector && term.selector->empty()) term.selector.reset();  // Here that counts no pod.
    rules.spread.push_back({std::move(term), intAt(constraint, {"maxSkew"}).value_or(1),
                            intAt(constraint, {"minDomains"}).value_or(1),
                            textAt(constraint, {"nodeAffinityPolicy"}) != "Ignore",
                            textAt(constraint, {"nodeTaintsPolicy"}) == "Honor"});
  }
  return rules;
}

}  // namespace gangline
