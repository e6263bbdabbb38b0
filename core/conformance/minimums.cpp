// Only the scheduler knows what a field means, so a group's minimum is recognised by its field's name.

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "conformance/groups.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline::conformance {
namespace {

struct Count {
  std::string field;
  std::string place;
  int value;
};

/// Adds each whole number, also within text that is JSON.
void addCounts(const Json& value, const FieldPath& path, const std::string& place,
               std::vector<Count>& counts) {
  if (value.is_structured()) {
    for (const auto& item : value.items()) addCounts(item.value(), path / item.key(), place, counts);
    return;
  }
  const std::string text = plainText(value);
  if (const auto count = parseNumber<int>(text)) {
    counts.push_back({path.display(), place, *count});
  } else if (const Json inner = Json::parse(text, nullptr, false); inner.is_structured()) {
    addCounts(inner, path, place, counts);
  }
}

/// `minMember` and `min-available` have the word `min`, and `admin` has not.
bool hasWord(const std::string& field, const std::vector<std::string_view>& words) {
  std::string spaced;
  for (const char letter : field) {
    if (letter >= 'A' && letter <= 'Z') spaced += ' ';
    spaced += std::isalpha(static_cast<unsigned char>(letter)) != 0 ? letter : ' ';
  }
  const std::vector<std::string> found = split(lowerCase(spaced), ' ');
  return std::ranges::find_first_of(found, words) != found.end();
}

/// What the plugin has written for a group: on its pods, on the workload, and in its objects.
Json writtenFor(const Group& group, const Sample& sample, const std::vector<Group>& all,
                const SchedulerTraits& traits) {
  Json written = Json::object();
  for (const Edit& edit : sample.answer.edits) {
    if (edit.role && std::ranges::count(group.roles, *edit.role) == 0) continue;
    written[edit.role ? "pods of " + sample.gang.roles[*edit.role].name : "workload"][edit.path.last()] =
        edit.value;
  }
  for (const Json& object : sample.addedObjects()) {
    const ObjectId id = ObjectId::of(object);
    if (id.kind == "PodDisruptionBudget" || (!traits.groupKind.empty() && id.kind != traits.groupKind))
      continue;
    if (id.name == group.name || std::ranges::count(all, id.name, &Group::name) == 0)
      written[id.display()] = object;
  }
  return written;
}

/// A total or a size counts as the minimum only where no field is called that.
std::vector<Count> minimumsIn(const Json& written) {
  std::vector<Count> counts;
  for (const auto& part : written.items()) addCounts(part.value(), {}, part.key(), counts);
  const auto says = [](std::initializer_list<std::string_view> words) {
    return [list = std::vector(words)](const Count& count) { return hasWord(count.field, list); };
  };
  std::erase_if(counts, says({"max", "resource", "resources", "seconds", "timeout", "priority"}));
  auto isMinimum = says({"min", "minimum", "quorum"});
  if (std::ranges::any_of(counts, isMinimum)) {
    std::erase_if(counts, std::not_fn(isMinimum));
  } else {
    std::erase_if(counts, std::not_fn(says({"size", "count", "member", "members", "replicas", "pods",
                                            "number", "num", "total", "cardinality"})));
  }
  return counts;
}

struct Pods {
  int needed = 0;  ///< Of the first wave.
  int first = 0;   ///< Those that exist before any has to run.
  int all = 0;
};

Pods podsOf(const Group& group, const Gang& gang) {
  Pods pods;
  for (const std::size_t index : group.roles) {
    const Role& role = gang.roles[index];
    pods.needed += role.firstWave();
    pods.first += role.replicas - role.later;
    pods.all += role.replicas;
  }
  return pods;
}

/// The minimums on different roles' pods add up only if the scheduler is told of the roles.
std::int64_t totalOf(const std::vector<Count>& minimums, const Group& group, const Sample& sample) {
  const bool namesRoles = std::ranges::any_of(sample.answer.edits, [&](const Edit& edit) {
    return edit.role == group.roles.front() && edit.value == sample.gang.roles[*edit.role].name;
  });
  std::map<std::string, std::int64_t> sums;
  std::int64_t most = 0;
  for (const Count& count : minimums)
    most = std::max(most, sums[namesRoles ? "" : count.place] += count.value);
  return most;
}

void checkGroup(const Group& group, const std::vector<Group>& all, const Sample& sample, const TestBed& bed,
                Findings& findings) {
  const Pods pods = podsOf(group, sample.gang);
  const Json written = writtenFor(group, sample, all, bed.plugin().traits);
  const std::vector<Count> minimums = minimumsIn(written);
  // Placeholders stand in for later pods, and a group of later pods alone holds up no others.
  const bool mayWait = bed.plugin().traits.usesPlaceholders || pods.first == 0;
  const int most = std::max(mayWait ? pods.all : pods.first, 1);
  for (const auto& [field, place, value] : minimums) {
    if (value <= most) continue;
    findings.push_back(sample.remark(
        fmt::format("expected at most {}, since no more pods exist{}, but found {} in {} of {}; use "
                    "gang.minMember() or role.firstWave",
                    most, most < pods.all ? " until those run" : "", value, field, place)));
  }
  const std::int64_t sum = totalOf(minimums, group, sample);
  const auto& guarantee = sample.answer.guarantee;
  if (guarantee && guarantee->level == Guarantee::Level::whole && sum < pods.needed && pods.needed > 1) {
    findings.push_back(
        sample.remark(fmt::format("expected a minimum of {}, since it says `whole`, but found {}",
                                  pods.needed, minimums.empty() ? "none" : std::to_string(sum))));
  }
  for (const Group& other : all) {
    const bool isLater = podsOf(other, sample.gang).first == 0 && podsOf(other, sample.gang).all > 0;
    if (mayWait || !isLater || other.name.empty() || group.name.find(other.name) != npos ||
        written.dump().find(other.name) == npos) {
      continue;
    }
    findings.push_back(sample.remark(fmt::format(
        "expected the group {} not to wait for {}, whose pods come only later, but found a link to it",
        group.name, other.name)));
  }
}

}  // namespace

Findings checkMinimums(const TestBed& bed) {
  Findings findings;
  for (const Sample& sample : bed.samples()) {
    if (sample.gang.userGroup || sample.gang.hasOwnGroup || sample.gang.replication) continue;
    const std::vector<Group> groups = groupsOf(sample, bed);
    for (const Group& group : groups) checkGroup(group, groups, sample, bed, findings);
  }
  return findings;
}

}  // namespace gangline::conformance
