#include "conformance/groups.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/differences.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline::conformance {
namespace {

/// The same gang in another run. Whatever then changes in its pods comes from its group's name.
Gang inAnotherRun(Gang gang) {
  gang.group = "another-run";
  return gang;
}

/// Any scheduler that takes the sample at all can make a gang of it.
bool isPlain(const Sample& sample) {
  const Gang& gang = sample.gang;
  return !gang.userGroup && !gang.hasOwnGroup && !gang.suspended && gang.lifetime == Lifetime::once &&
         gang.minMember() > 1 && gang.minMember() == gang.members();
}

bool claimsGang(const Sample& sample) {
  const auto& guarantee = sample.answer.guarantee;
  return guarantee && guarantee->level != Guarantee::Level::none;
}

std::string fieldsText(const std::vector<FieldPath>& fields) {
  std::vector<std::string> names;
  std::ranges::transform(fields, std::back_inserter(names), &FieldPath::display);
  return names.empty() ? "a label or an annotation" : join(names, " or ");
}

/// Empty if all is well.
std::string faultOfGroup(const Group& group, const Sample& sample, const TestBed& bed) {
  const SchedulerTraits& traits = bed.plugin().traits;
  const std::string& role = sample.gang.roles[group.roles.front()].name;
  if (group.name.empty()) {
    return fmt::format("expected the pods of role {} to name their group in {}, but found no such key", role,
                       fieldsText(traits.groupFields));
  }
  const Gang other = changedBy(bed.plugin().step, inAnotherRun(sample.gang));
  if (textAt(other.roles[group.roles.front()].pods.front(), group.field) == group.name) {
    return fmt::format("expected {} to come from gang.group, but found {} in every run",
                       group.field.display(), inQuotes(group.name));
  }
  // A later field may be a form of the gang that has no object.
  if (traits.groupKind.empty() || (!traits.groupFields.empty() && group.field != traits.groupFields.front()))
    return "";
  std::vector<std::string> added;
  for (const Json& object : sample.addedObjects()) {
    if (const ObjectId id = ObjectId::of(object);
        id.kind == traits.groupKind && id.apiGroup == traits.groupApiGroup) {
      added.push_back(id.name);
    }
  }
  if (std::ranges::count(added, group.name) > 0) return "";
  return fmt::format("expected a {}.{} {}, which the pods of role {} name, but found {}", traits.groupKind,
                     traits.groupApiGroup, group.name, role, added.empty() ? "none" : join(added));
}

void checkBinding(const Sample& sample, const TestBed& bed, Findings& findings) {
  const Gang changed = changedBy(bed.plugin().step, sample.gang);
  for (const Role& role : changed.roles) {
    const std::string_view named = textAt(role.pods.front(), {"spec", "schedulerName"});
    if (named == changed.schedulerName || (named.empty() && changed.schedulerName == "default-scheduler"))
      continue;
    findings.push_back(
        sample.remark(fmt::format("expected the schedulerName {} on the pods of role {}, but found {}",
                                  changed.schedulerName, role.name, named.empty() ? "none" : named)));
  }
  for (const Group& group : groupsOf(sample, bed)) {
    if (const std::string fault = faultOfGroup(group, sample, bed); !fault.empty())
      findings.push_back(sample.remark(fault));
  }
}

/// A further object that names resources, as a reservation would.
bool mayReserveNodes(const Sample& sample, const SchedulerTraits& traits) {
  return std::ranges::any_of(sample.answer.before, [&](const Json& object) {
    return textAt(object, {"kind"}) != traits.groupKind && object.dump().find(R"("requests":)") != npos;
  });
}

}  // namespace

std::vector<Group> groupsOf(const Sample& sample, const TestBed& bed) {
  const Gang changed = changedBy(bed.plugin().step, sample.gang);
  const Gang other = changedBy(bed.plugin().step, inAnotherRun(sample.gang));
  std::vector<Group> groups;
  for (std::size_t role = 0; role < changed.roles.size(); ++role) {
    const Json& pod = changed.roles[role].pods.front();
    std::vector<FieldPath> fields = bed.plugin().traits.groupFields;
    if (fields.empty()) {
      for (auto& change : differences(pod, other.roles[role].pods.front()))
        fields.push_back(std::move(change.path));
      // A list of linked groups is longer than a name.
      std::ranges::sort(fields, {}, [&](const FieldPath& field) { return textAt(pod, field).size(); });
    }
    const FieldPath* field = firstStated(pod, fields);
    const std::string name(field != nullptr ? textAt(pod, *field) : "");
    auto group = std::ranges::find(groups, name, &Group::name);
    if (group == groups.end())
      group = groups.insert(group, {name, field != nullptr ? *field : FieldPath(), {}});
    group->roles.push_back(role);
  }
  return groups;
}

Findings checkGroups(const TestBed& bed) {
  const bool bindsPods = !bed.plugin().traits.schedulerName.empty();
  Findings findings;
  for (const Sample& sample : bed.samples()) {
    const Gang& gang = sample.gang;
    // A controller may make the group of each run.
    const bool isOurs = !gang.userGroup && !gang.hasOwnGroup && gang.lifetime != Lifetime::recurring;
    if (!isPlain(sample) && !(isOurs && claimsGang(sample))) continue;
    if (bindsPods) {
      checkBinding(sample, bed, findings);
    } else if (sample.answer.edits.empty()) {
      findings.push_back(sample.remark("expected a key on the workload or its pods, but found no edit"));
    }
  }
  return findings;
}

Findings checkGuarantees(const TestBed& bed) {
  const SchedulerTraits& traits = bed.plugin().traits;
  Findings findings;
  for (const Sample& sample : bed.samples()) {
    const Gang& gang = sample.gang;
    const auto& guarantee = sample.answer.guarantee;
    if (!guarantee || guarantee->level != Guarantee::Level::whole || gang.minMember() == gang.members() ||
        gang.userGroup || traits.usesPlaceholders || mayReserveNodes(sample, traits)) {
      continue;
    }
    findings.push_back(sample.remark(fmt::format(
        "expected `none` or `quota`, since {} of its {} pods come later and nothing holds nodes for "
        "them, but found `whole`",
        gang.members() - gang.minMember(), gang.members())));
  }
  return findings;
}

}  // namespace gangline::conformance
