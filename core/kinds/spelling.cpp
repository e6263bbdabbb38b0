#include "kinds/spelling.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// One letter apart, or with two swapped. `minReplicas` and `maxReplicas` are not, nor `pool1` and `pool2`.
bool isSlipFor(const std::string& written, const std::string& real) {
  const auto hasDigit = [](const std::string& text) { return text.find_first_of("0123456789") != npos; };
  if (written == real || real.size() < 4 || hasDigit(written) || hasDigit(real)) return false;
  const std::size_t distance = editDistance(written, real);
  return distance <= 1 || (distance == 2 && std::ranges::is_permutation(written, real));
}

class SpellingCheck {
 public:
  explicit SpellingCheck(Field object) : root_(std::move(object)) {}

  void note(const Field& field) {
    FieldPath path;
    for (const std::string& segment : field.path().segments())
      used_.insert((path = path / segment).segments());
    if (!field) absent_.push_back(field.path());
  }

  void note(const Field& start, const std::optional<FieldPath>& path) {
    if (path) note(Scope{root_, start}.at(*path));
  }

  void noteRole(const Field& entry, const RoleLayout& role) {
    if (const auto& bare = role.barePod) {
      for (const FieldPath& path : {bare->spec, bare->labels, bare->annotations}) note(entry, path);
    } else {
      note(entry, role.podTemplate);
      const Field pod = Scope{root_, entry}.at(role.podTemplate);
      if (find(pod.json(), {"containers"}) != nullptr) {
        pod.fail("is a bare pod spec, not a template; declare it as `podSpec` in the config's `kinds`");
      }
    }
    for (const FieldPath& path : role.replicas) note(entry, path);
    for (const auto& path : {role.times, role.minAvailable, role.scalesDownTo}) note(entry, path);
  }

  void noteRoles(const RoleLayout& role) {
    if (!role.each) {
      noteRole(root_, role);
      return;
    }
    note(root_, role.each);
    const Field entries = root_.at(*role.each);
    const bool isList = entries.json().is_array();
    for (const Field& entry : isList ? entries.elements() : entries.members()) {
      if (isList) note(entry, role.nameFrom);
      const std::string name = lowerCase(isList ? entry.at(role.nameFrom).text() : entry.key());
      for (const auto& [special, layout] : role.byName) {
        if (!role.byName.contains(name) && isSlipFor(special, name)) {
          entry.fail(fmt::format("is not {}, which `byName` has in the config's `kinds`; correct that",
                                 inQuotes(special)));
        }
      }
      noteRole(entry, role.byName.contains(name) ? *role.byName.at(name) : role);
    }
  }

  void noteEmbedding(const Embedding& embedding) {
    note(root_, embedding.times);
    note(root_, embedding.each.value_or(embedding.path));
    const Field held = root_.at(embedding.path);
    if (embedding.each || !held.json().is_object() || embedding.isOnlySpec != held.json().contains("spec"))
      return;
    held.fail(embedding.isOnlySpec
                  ? "has a spec of its own; declare it as `at` in the config's `kinds`"
                  : "has no spec; if it is one, declare it as `spec` in the config's `kinds`");
  }

  /// A field that another path names is no slip, as `worker` is not for an optional `workers`.
  void finish() const {
    for (const FieldPath& path : absent_) {
      FieldPath missing = path;
      while (!root_.at(missing.parent())) missing = missing.parent();
      for (const auto& [key, value] : membersAt(root_.json(), missing.parent())) {
        if (!isSlipFor(missing.last(), key) || used_.contains((missing.parent() / key).segments())) continue;
        root_.at(path).fail(fmt::format(
            "matches nothing; check the path in the config's `kinds`; did you mean {}?", inQuotes(key)));
      }
    }
  }

 private:
  Field root_;
  std::set<std::vector<std::string>> used_;
  std::vector<FieldPath> absent_;
};

}  // namespace

void checkSpelling(const Field& object, const Layout& layout) {
  SpellingCheck check(object);
  for (const RoleLayout& role : layout.roles) check.noteRoles(role);
  if (layout.embeds) check.noteEmbedding(*layout.embeds);
  const SettingsLayout& settings = layout.settings;
  for (const auto& path : {layout.suspend, layout.selector, layout.scalesDownTo, settings.queue,
                           settings.priorityClass, settings.minimum, settings.timeoutSeconds}) {
    check.note(object, path);
  }
  check.finish();
}

}  // namespace gangline
