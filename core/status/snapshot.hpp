#pragma once

#include <map>
#include <string>
#include <vector>

#include "status/view.hpp"

namespace gangline {

/// What `kubectl get ... -o json` or `-o yaml` printed. A kind of which it has no object cannot be seen,
/// since it may not have been asked for.
class Snapshot final : public View {
 public:
  /// `-` is the standard input. Of two objects with one name, the later counts. Throws Error.
  explicit Snapshot(const std::vector<std::string>& paths);

  bool list(const Selection& selection, const std::function<void(Json)>& visit) const override;
  [[nodiscard]] Fact find(const ObjectId& id) const override;
  [[nodiscard]] Timestamp now() const override { return timeNow(); }

  /// From now on, that kind was asked for. True if it has none.
  bool takeAsSeen(const std::string& apiGroup, const std::string& kind) {
    return objects_[{apiGroup, kind}].empty();
  }

 private:
  void read(std::istream& stream, const std::string& name);
  void readJsonLists(std::istream& stream, const std::string& name);
  void keep(Json object, const std::string& file);

  /// As text, which takes a tenth of the memory. By API group and kind, and then by namespace and name.
  using Names = std::pair<std::string, std::string>;
  std::map<Names, std::map<Names, std::string>> objects_;
};

}  // namespace gangline
