#include "render/arrange.hpp"

#include <map>
#include <set>

namespace gangline {
namespace {

class Arranger {
 public:
  explicit Arranger(const std::vector<Sheet>& sheets) {
    const auto superseded = supersededGroups(sheets);
    for (const auto& sheet : sheets) {
      for (const auto& item : sheet.items) {
        if (!superseded.contains(item.madeFor)) continue;
        done_.insert(&item);
        former_.emplace(item.id, &item);
      }
    }
  }

  std::vector<Piece> piecesOf(const Sheet& sheet) {
    std::vector<Piece> pieces;
    for (const auto& item : sheet.items) {
      if (item.needs != nullptr) place(*item.needs, pieces);
      for (const auto& object : item.before) pieces.push_back(added(object));
      if (item.fate != Item::Fate::replaced) place(item, pieces);
      for (const auto& object : item.after) pieces.push_back(added(object));
    }
    return pieces;
  }

 private:
  void place(const Item& item, std::vector<Piece>& pieces) {
    if (done_.insert(&item).second) pieces.push_back({&item.object, &item});
  }

  /// An object that is made again just as it was keeps its bytes.
  Piece added(const Packed& object) {
    if (former_.empty()) return {&object, nullptr};
    const auto [found, end] = former_.equal_range(ObjectId::of(object.unpack()));
    if (found == end || !found->second->object.isEquivalentTo(object)) return {&object, nullptr};
    const Item* same = former_.extract(found).mapped();
    return {&same->object, same};
  }

  std::set<const Item*> done_;  // Placed or dropped.
  std::multimap<ObjectId, const Item*> former_;
};

}  // namespace

std::vector<std::vector<Piece>> arrange(const std::vector<Sheet>& sheets) {
  Arranger arranger(sheets);
  std::vector<std::vector<Piece>> pieces;
  pieces.reserve(sheets.size());
  for (const auto& sheet : sheets) pieces.push_back(arranger.piecesOf(sheet));
  return pieces;
}

}  // namespace gangline
