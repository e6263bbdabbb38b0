#include "conformance/marks.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "conformance/groups.hpp"
#include "gang/keys.hpp"
#include "loader/plugin_folders.hpp"
#include "manifest/files.hpp"
#include "manifest/text.hpp"

namespace gangline::conformance {
namespace {

class MarksCheck {
 public:
  MarksCheck(const TestBed& bed, SchedulerMarks marks) : bed_(bed), marks_(std::move(marks)) {}

  Findings run() && {
    const std::string& name = bed_.plugin().traits.schedulerName;
    if (!name.empty() && name != "default-scheduler") expect(name, "schedulerNames", marks_.schedulerNames);
    for (const Sample& sample : bed_.samples()) {
      if (!sample.gang.userGroup) checkSample(sample);
    }
    return {faults_.begin(), faults_.end()};
  }

 private:
  void expect(const std::string& value, const char* key, const std::vector<std::string>& listed) {
    if (std::ranges::count(listed, value) > 0) return;
    faults_.insert(fmt::format("expected {} in `{}`, but found [{}]", value, key, join(listed)));
  }

  void checkSample(const Sample& sample) {
    for (const Edit& edit : sample.answer.edits) {
      const std::string& key = edit.path.last();
      // A key with no prefix is the user's own.
      const bool isSchedulers = (edit.path.isLabel() || edit.path.isAnnotation()) && key.find('/') != npos &&
                                !key.starts_with(keys::prefix);
      if (isSchedulers && !edit.value.is_null() && !marks_.hasKey(key)) expect(key, "keys", marks_.keys);
    }
    for (const Group& group : groupsOf(sample, bed_)) {
      const bool isKey = group.field.isLabel() || group.field.isAnnotation();
      if (isKey && !group.field.last().starts_with(keys::prefix))
        expect(group.field.last(), "groupKeys", marks_.groupKeys);
    }
    const auto referenceOf = [](const ObjectId& id) {
      return id.apiGroup.empty() ? id.kind : id.kind + "." + id.apiGroup;
    };
    std::vector<std::string> kinds;
    std::ranges::transform(marks_.addedKinds, std::back_inserter(kinds), referenceOf);
    for (const Json& object : sample.addedObjects())
      expect(referenceOf(ObjectId::of(object)), "addedKinds", kinds);
  }

  const TestBed& bed_;
  SchedulerMarks marks_;
  std::set<std::string> faults_;
};

}  // namespace

Findings checkMarks(const TestBed& bed, const std::filesystem::path& file) {
  const Parsed parsed = readParsedFile(file, Origin::named("NAME.yaml"));
  // gangline itself passes over what it does not know, which may be from a later release.
  const Field root = parsed.root();
  root.allowOnly({"description", "schedulerNames", "keys", "groupKeys", "defaultGroups", "settings",
                  "topology", "addedKinds"});
  root["topology"].allowOnly({"byRole", "required", "preferred", "slice", "sliceSize", "slices", "none",
                              "group", "name", "tier", "mode"});
  for (const Field& key : root["settings"].members()) {
    static_cast<void>(key.choice({"queue", "priorityClass", "minimum", "other"}));
  }
  return MarksCheck(bed, readMarks(root, file.stem())).run();
}

}  // namespace gangline::conformance
