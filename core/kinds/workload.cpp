#include "kinds/workload.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

bool hasLabels(const Json& object) {
  const Json* labels = find(object, {"metadata", "labels"});
  return labels != nullptr && !labels->empty();
}

/// An object with no labels inherits its pod template's. Adding a first label would stop that, so this copies
/// the template's labels too.
void keepInheritedLabels(Json& changed, const Json& given, const Json& podTemplate) {
  if (hasLabels(given) || !hasLabels(changed) || !hasLabels(podTemplate)) return;
  Json labels = podTemplate["metadata"]["labels"];
  labels.update(changed["metadata"]["labels"]);
  changed["metadata"]["labels"] = std::move(labels);
}

void readName(Workload& workload, const Field& metadata) {
  const bool generated = metadata["name"].text().empty() && metadata["generateName"];
  const Field field = metadata[generated ? "generateName" : "name"];
  std::string name = field.requiredText();
  if (generated) name.erase(name.find_last_not_of("-.") + 1);
  if (!isDnsSubdomain(name)) {
    field.fail(fmt::format("{} is not a valid name; use at most 253 lower-case letters, digits, `-` and `.`",
                           inQuotes(field.text())));
  }
  workload.gang.name = std::move(name);
  workload.naming = generated ? Workload::Naming::generated : Workload::Naming::fixed;
}

}  // namespace

void ControllersGroup::writeTo(Json& object, const Gang& gang, bool hasOtherMinimum) const {
  if (queue && !gang.queue.empty()) assign(object, *queue, gang.queue);
  if (priorityClass && !gang.priorityClass.empty()) assign(object, *priorityClass, gang.priorityClass);
  if (!minimum) return;
  // Only an admission webhook would fill in an absent one.
  if (find(object, *minimum) == nullptr) assign(object, *minimum, givenMinimum);
  if (hasOtherMinimum) assign(object, *minimum, std::max(gang.minMember(), 1));
}

Origin Workload::podOrigin(std::size_t role, std::size_t pod) const {
  if (!operated.empty()) return composePod(operated[role], root()).origin;
  const Place& place = podPlaces[role][pod];
  return objects[place.object].origin.at(place.path);
}

Json Workload::givenPod(std::size_t role) const {
  if (!operated.empty()) return composePod(operated[role], root()).value;
  const Place& place = podPlaces[role].front();
  return objects[place.object].root().at(place.path).json();
}

Json Workload::completed(std::size_t role, Json pod) const {
  if (operated.empty()) return pod;
  for (const auto& complete : operated[role].completions) complete(pod);
  return pod;
}

PodSize Workload::sizeOf(std::size_t role, const Field& pod) const {
  PodSize asWritten = checkPod(pod);
  if (operated.empty() || operated[role].completions.empty()) return asWritten;
  const Parsed whole{completed(role, pod.json()), pod.origin()};
  return gangline::sizeOf(whole.root());
}

void Workload::warn(std::string message, const FieldPath& field) {
  warnings.push_back(origin().warning(std::move(message), field));
}

void Workload::setTotalMinimum(int least, const std::string& because) {
  std::vector<Role*> roles;
  for (Role& role : gang.roles) {
    role.minAvailable = role.replicas - role.standby;
    if (role.replicas > 1 || role.name == "worker") roles.push_back(&role);
  }
  std::ranges::sort(roles, {}, [](const Role* role) {
    return std::tuple(role->name != "worker", -role->replicas, role->name);
  });
  for (Role* role : roles) {
    const int spare = std::min(gang.members() - least, role->minAvailable);
    if (spare <= 0) continue;
    role->minAvailable -= spare;
    role->counting.push_back(because);
  }
}

void Workload::splitIntoReplicas() {
  if (!replicas) return;
  gang.replication = replicas->replication;
  groupCaveat.clear();
  for (std::size_t index = 0; index < gang.roles.size(); ++index) {
    Role& role = gang.roles[index];
    role.replicas = role.minAvailable = replicas->pods[index];
    role.counting = {"in each replica"};
  }
}

void Workload::noteTail(Tail other) {
  if (!tail || other.pods < tail->pods) tail = std::move(other);
}

std::vector<Json> Workload::write() const {
  std::vector<Json> written;
  if (createsPods) {
    for (const auto& role : gang.roles) {
      written.insert(written.end(), role.pods.begin(), role.pods.begin() + role.replicas);
    }
    return written;
  }
  written.reserve(objects.size());
  for (const auto& object : objects) written.push_back(object.value);
  if (const Json* metadata = child(gang.workload, "metadata"); workloadPath && metadata != nullptr) {
    assign(written.front(), *workloadPath / "metadata", *metadata);
    if (inheritsPodLabels) {
      const Json& given = objects.front().value;
      keepInheritedLabels(*find(written.front(), *workloadPath), *find(given, *workloadPath),
                          *find(given, podPlaces.front().front().path));
    }
  }
  for (std::size_t role = 0; role < podPlaces.size(); ++role) {
    for (std::size_t pod = 0; pod < podPlaces[role].size(); ++pod) {
      const Place& place = podPlaces[role][pod];
      assign(written[place.object], place.path, gang.roles[role].pods[pod]);
    }
  }
  if (!operated.empty()) storePods(operated, gang.roles, written.front(), origin());
  return written;
}

Workload beginWorkload(Parsed object) {
  Workload workload;
  const Field root = workload.objects.emplace_back(std::move(object)).root();
  checkMetadata(root);
  workload.gang.apiVersion = root["apiVersion"].text();
  workload.gang.kind = root["kind"].text();
  workload.gang.namespaceName = readDnsLabel(root["metadata"]["namespace"]);
  readName(workload, root["metadata"]);
  return workload;
}

PodSize checkPod(const Field& pod) {
  checkMetadata(pod);
  const Field containers = pod["spec"]["containers"];
  if (containers.elements().empty()) containers.fail("a pod needs at least one container; add one");
  for (const auto& container : containers.elements()) static_cast<void>(container["name"].requiredText());
  return sizeOf(pod);
}

std::string roleNameOf(const Field& pod) {
  const std::string name = readDnsLabel(pod.at(FieldPath::label(keys::role)));
  return name.empty() ? "main" : name;
}

std::string unusedRoleName(const std::string& wanted, std::set<std::string>& taken) {
  std::string name = wanted;
  for (int number = 2; !taken.insert(name).second; ++number) {
    const std::string suffix = fmt::format("-{}", number);
    name = wanted.substr(0, maxLabelLength - suffix.size()) + suffix;
  }
  return name;
}

std::vector<std::string> selectorKeysOf(const Field& selector) {
  std::vector<std::string> keys;
  for (const auto& label : selector["matchLabels"].members()) keys.push_back(label.key());
  for (const auto& expression : selector["matchExpressions"].elements()) {
    keys.push_back(expression["key"].text());
  }
  return keys;
}

void checkMetadata(const Field& object) {
  const Field metadata = object["metadata"];
  for (const char* map : {"labels", "annotations"}) {
    for (const auto& entry : metadata[map].members()) static_cast<void>(entry.text());
  }
}

std::string readDnsLabel(const Field& field) {
  std::string text = field.text();
  if (!text.empty() && !isDnsLabel(text)) {
    field.fail(fmt::format("{} is not a valid name; use at most 63 lower-case letters, digits and `-`",
                           inQuotes(text)));
  }
  return text;
}

std::string notALabel(std::string_view text) {
  return inQuotes(text) + " is not a valid label; use at most 63 letters, digits, `-`, `_` and `.`";
}

}  // namespace gangline
