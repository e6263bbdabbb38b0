#include "webhook/role_match.hpp"

#include <set>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline::webhook {
namespace {

/// The strongest evidence first.
struct Likeness {
  int operatorsLabels = 0;
  int templatesLabels = 0;
  bool isNamed = false;  ///< A label has the role's name as its value.
  int containers = 0;

  friend auto operator<=>(const Likeness&, const Likeness&) = default;
};

const Json::object_t& labelsIn(const Json& pod) { return membersAt(pod, {"metadata", "labels"}); }

int alikeContainers(const Json& fromTemplate, const Json& pod) {
  int alike = 0;
  for (const auto& container : listAt(fromTemplate, {"spec", "containers"})) {
    const Json* real =
        find(pod, {"spec", "containers", FieldPath::where("name", textAt(container, {"name"}))});
    if (real == nullptr) continue;
    ++alike;
    for (const FieldPath& field :
         {FieldPath{"image"}, {"resources", "requests", "cpu"}, {"resources", "requests", "memory"}}) {
      if (!textAt(container, field).empty() && textAt(container, field) == textAt(*real, field)) ++alike;
    }
  }
  return alike;
}

/// Empty if the operator's own labels rule the role out. Not every release of an operator writes them all.
std::optional<Likeness> likenessOf(const Role& role, const PodRecipe& recipe, const Json& pod,
                                   std::set<std::string>& heard) {
  Likeness likeness{.containers = alikeContainers(role.pods.front(), pod)};
  bool isRuledOut = false;
  for (const auto& [key, value] : recipe.ownLabels.get_ref<const Json::object_t&>()) {
    const Json* real = find(pod, FieldPath::label(key));
    heard.insert(key);
    if (real != nullptr && *real == value) ++likeness.operatorsLabels;
    if (real != nullptr && *real != value) isRuledOut = true;
  }
  for (const auto& [key, value] : labelsIn(role.pods.front())) {
    heard.insert(key);
    if (recipe.ownLabels.contains(key)) continue;
    likeness.templatesLabels += value == textAt(pod, FieldPath::label(key)) ? 1 : -1;
  }
  for (const auto& [key, value] : labelsIn(pod)) {
    if (lowerCase(plainText(value)) != role.name) continue;
    heard.insert(key);
    likeness.isNamed = true;
  }
  return isRuledOut ? std::nullopt : std::optional(likeness);
}

}  // namespace

std::optional<RoleMatch> matchRole(const Workload& workload, const Json& pod) {
  const auto& roles = workload.gang.roles;
  std::set<std::string> heard(workload.gang.selectorKeys.begin(), workload.gang.selectorKeys.end());
  std::multimap<Likeness, std::size_t, std::greater<>> ranking;
  for (std::size_t role = 0; role < workload.operated.size(); ++role) {
    if (const auto likeness = likenessOf(roles[role], workload.operated[role], pod, heard)) {
      ranking.emplace(*likeness, role);
    }
  }
  if (ranking.empty()) return std::nullopt;
  const auto& [likeness, role] = *ranking.begin();
  if (ranking.count(likeness) > 1) {
    throw workload.origin().error(
        fmt::format("nothing tells the pods of role {} from those of {}; give each template the label {}",
                    roles[role].name, roles[std::next(ranking.begin())->second].name, keys::role));
  }
  return RoleMatch{role, likeness.operatorsLabels > 0, {heard.begin(), heard.end()}};
}

}  // namespace gangline::webhook
