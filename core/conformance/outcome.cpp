#include "conformance/outcome.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline::conformance {
namespace {

/// Returns what is wrong with an added object, or "" if it is valid.
std::string faultOfObject(const Json& object, const Gang& gang) {
  const ObjectId id = ObjectId::of(object);
  const std::string_view apiVersion = textAt(object, {"apiVersion"});
  if (!isDnsLabel(apiVersion.substr(apiVersion.find('/') + 1)) ||
      !(id.apiGroup.empty() || isDnsSubdomain(id.apiGroup))) {
    return inQuotes(apiVersion) + " is not a valid apiVersion";
  }
  if (!isDnsLabel(lowerCase(id.kind))) return "that is not a valid kind";
  if (id.kind == "Service" ? !isDnsLabel(id.name) : !isDnsSubdomain(id.name)) {
    return "that is not a valid name";
  }
  if (!id.namespaceName.empty() && id.namespaceName != gang.namespaceName) {
    return "it is not in the gang's namespace";
  }
  for (const char* field : {"uid", "resourceVersion"}) {
    if (find(object, {"metadata", field}) != nullptr) {
      return fmt::format("only the cluster may set its {}", field);
    }
  }
  const Origin origin;
  for (const char* map : {"labels", "annotations"}) {
    for (const Field& entry : Field(object, origin)["metadata"][map].members()) {
      if (!isMetadataKey(entry.key())) return inQuotes(entry.key()) + " is not a valid key";
      if (entry.path().isLabel() && !isLabelValue(entry.text())) {
        return inQuotes(entry.text()) + " is not a valid label value";
      }
    }
  }
  return "";
}

/// The first field of `given` that `changed` no longer has, whatever its value is there.
std::optional<FieldPath> firstLoss(const Json& given, const Json* changed, const FieldPath& path) {
  if (changed == nullptr) return path;
  if (!given.is_structured()) return std::nullopt;
  for (const auto& item : given.items()) {
    const Json& part = item.value();
    std::string segment = item.key();
    if (given.is_array()) {
      const char* key = part.contains("name") ? "name" : "key";
      if (!part.contains(key)) {
        const auto holdsIt = [&](const Json& other) {
          return part.is_primitive() ? part == other : !firstLoss(part, &other, {});
        };
        if (std::ranges::none_of(*changed, holdsIt)) return path / segment;
        continue;
      }
      segment = FieldPath::where(key, plainText(part[key]));
    }
    if (part.is_null()) continue;
    if (auto loss = firstLoss(part, child(*changed, segment), path / segment)) return loss;
  }
  return std::nullopt;
}

void checkUsersGroup(const Sample& sample, const Gang& changed, const SchedulerTraits& traits,
                     Findings& findings) {
  for (const Json& object : sample.addedObjects()) {
    if (ObjectId::of(object).kind != traits.groupKind) continue;
    findings.push_back(
        sample.remark("it adds a " + traits.groupKind + " beside the user's; see gang.userGroup"));
  }
  const auto namesIt = [&](const FieldPath& field) {
    return textAt(changed.roles.front().pods.front(), field) == changed.group;
  };
  if (std::ranges::none_of(traits.groupFields, namesIt)) {
    findings.push_back(sample.remark("it takes the pods out of the user's group"));
  }
}

}  // namespace

Findings checkObjects(const TestBed& bed) {
  Findings findings;
  const std::string& schedulerName = bed.plugin().traits.schedulerName;
  if (!schedulerName.empty() && !isDnsSubdomain(schedulerName)) {
    findings.push_back(inQuotes(schedulerName) + " is not a valid schedulerName");
  }
  std::map<ObjectId, const Sample*> owners;
  for (const Sample& sample : bed.samples()) {
    for (const Json& object : sample.addedObjects()) {
      ObjectId id = ObjectId::of(object);
      id.namespaceName = sample.gang.namespaceName;
      std::string fault = faultOfObject(object, sample.gang);
      if (const auto [owner, isNew] = owners.emplace(id, &sample); !isNew && fault.empty()) {
        fault = owner->second == &sample ? "it is added twice"
                                         : "another gang's has that name too; name it after gang.group";
      }
      if (!fault.empty()) findings.push_back(sample.remark(id.display() + ": " + fault));
    }
  }
  return findings;
}

Findings checkUsersFields(const TestBed& bed) {
  Findings findings;
  for (const Sample& sample : bed.samples()) {
    const Gang& given = sample.gang;
    const Gang changed = changedBy(bed.plugin().step, given);
    std::optional<FieldPath> loss = firstLoss(given.workload, &changed.workload, {});
    for (std::size_t role = 0; role < given.roles.size(); ++role) {
      const auto& pods = given.roles[role].pods;
      for (std::size_t pod = 0; pod < pods.size() && !loss; ++pod) {
        loss = firstLoss(pods[pod], &changed.roles[role].pods[pod], {});
      }
    }
    if (loss) findings.push_back(sample.remark("it removes " + loss->display()));
    if (given.userGroup) checkUsersGroup(sample, changed, bed.plugin().traits, findings);
  }
  return findings;
}

}  // namespace gangline::conformance
