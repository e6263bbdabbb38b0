#include "manifest/yaml_editor.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_scalar.hpp"
#include "manifest/yaml_splicer.hpp"

namespace gangline {
namespace {

using Cursor = YamlSplicer::Cursor;

/// Each element's position if it is among the most that can stay in their order.
std::vector<std::optional<std::size_t>> positionsInOrder(const std::vector<WantedElement>& elements) {
  std::vector<std::size_t> tails;  // By length, the element that ends the best run so far.
  std::vector<std::size_t> previous(elements.size(), npos);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (!elements[i].position) continue;
    const auto tail = std::ranges::partition_point(
        tails, [&](std::size_t other) { return elements[other].position < elements[i].position; });
    if (tail != tails.begin()) previous[i] = *std::prev(tail);
    if (tail == tails.end()) {
      tails.push_back(i);
    } else {
      *tail = i;
    }
  }
  std::vector<std::optional<std::size_t>> positions(elements.size());
  for (std::size_t i = tails.empty() ? npos : tails.back(); i != npos; i = previous[i]) {
    positions[i] = elements[i].position;
  }
  return positions;
}

std::string identityOfElement(const Json& element) {
  const Json* name = element.is_object() ? child(element, "name") : nullptr;
  return name != nullptr ? "name " + canonicalText(*name) : canonicalText(element);
}

/// Decides what becomes of each node, in the order of the text.
class YamlEditor {
 public:
  YamlEditor(const YamlTree& tree, bool isJson) : tree_(tree), splicer_(tree, isJson) {}

  std::string edit(const Json& wanted) && {
    if (!hasPlainWhiteSpace(tree_) || !editInPlace(0, wanted)) splicer_.replaceRoot(wanted);
    return std::move(splicer_).finish();
  }

  std::string editOnlyElement(const Json& wanted) && {
    const std::vector<YamlEntry> entries = entriesOf(tree_, 0).value_or(std::vector<YamlEntry>());
    editValue({tree_[0], entries}, wanted);
    return std::move(splicer_).finish();
  }

  std::string editItems(const std::vector<WantedElement>& items) && {
    const auto list = tree_.memberOf(0, "items");
    const auto members = entriesOf(tree_, 0);
    const auto elements =
        list && tree_[*list].kind == YamlNode::Kind::sequence ? entriesOf(tree_, *list) : std::nullopt;
    const auto isAlias = [&](const YamlEntry& entry) {
      return tree_[entry.key].kind == YamlNode::Kind::alias;
    };
    if (!list || !members || !elements || elements->empty() || items.empty() || !hasPlainWhiteSpace(tree_) ||
        std::ranges::any_of(*members, isAlias)) {
      Json whole = tree_.valueOf(0, list);
      Json& values = member(whole, "items") = Json::array();
      for (const WantedElement& item : items) values.push_back(item.value());
      return std::move(*this).edit(whole);
    }
    for (Cursor cursor{tree_[0], *members}; cursor.next < members->size(); ++cursor.next) {
      const YamlEntry& entry = (*members)[cursor.next];
      splicer_.keep(entry.key);
      if (entry.value == *list) {
        editSequence({tree_[*list], *elements}, items);
      } else {
        editValue(cursor, tree_.valueOf(entry.value));
      }
    }
    return std::move(splicer_).finish();
  }

 private:
  using Index = YamlTree::Index;
  struct WantedMember {
    const Json* value;
    bool isSettled = false;  ///< The output so far gives it its value.
  };
  using WantedMembers = std::unordered_map<std::string_view, WantedMember>;

  /// False, with nothing changed, if the node must be replaced.
  bool editInPlace(Index index, const Json& wanted) {
    const YamlNode& node = tree_[index];
    const auto meaning = node.kind == YamlNode::Kind::alias ? anchors_.find(node.target) : anchors_.end();
    if (meaning != anchors_.end() ? equivalent(meaning->second, wanted) : tree_.spells(index, wanted)) {
      splicer_.keep(index);
    } else {
      const auto kind = wanted.is_object() ? YamlNode::Kind::mapping : YamlNode::Kind::sequence;
      if (node.kind != kind || !wanted.is_structured() || wanted.empty()) return false;
      const auto entries = entriesOf(tree_, index);
      if (!entries || entries->empty()) return false;
      if (wanted.is_object()) {
        editMapping({node, *entries}, wanted);
      } else {
        editSequence({node, *entries}, matchElements(*entries, wanted));
      }
    }
    if (node.isAliased) anchors_[index] = wanted;
    return true;
  }

  void editValue(const Cursor& cursor, const Json& wanted) {
    if (!editInPlace(cursor.entries[cursor.next].value, wanted)) splicer_.replaceValue(cursor, wanted);
  }

  void editMapping(Cursor cursor, const Json& wanted) {
    WantedMembers members;
    for (const auto& [key, value] : wanted.get_ref<const Json::object_t&>()) members[key] = {&value};
    for (; cursor.next < cursor.entries.size(); ++cursor.next) {
      const Index key = cursor.entries[cursor.next].key;
      const bool stays = tree_.isMergeKey(key) ? editMerge(cursor, members) : editMember(cursor, members);
      if (!stays) splicer_.remove(cursor);
      cursor.hasContent = cursor.hasContent || stays;
    }
    Json added = Json::object();
    for (const auto& [key, value] : wanted.get_ref<const Json::object_t&>()) {
      if (!members[key].isSettled) appendMember(added, key) = value;
    }
    if (!added.empty()) splicer_.insert(cursor, added);
  }

  bool editMember(const Cursor& cursor, WantedMembers& members) {
    const Index key = cursor.entries[cursor.next].key;
    const std::string name = tree_.keyOf(key);
    const auto found = members.find(name);
    if (found == members.end()) return false;
    if (!editInPlace(key, tree_.valueOf(key))) splicer_.replaceKey(key, name);
    editValue(cursor, *found->second.value);
    found->second.isSettled = true;
    return true;
  }

  /// A `<<` stays if keys after it can put right whatever it brings.
  bool editMerge(const Cursor& cursor, WantedMembers& members) {
    const YamlEntry& entry = cursor.entries[cursor.next];
    const Json meaning = meaningOf(entry.value);
    std::map<std::string, bool> isRight;
    for (const Json& mapping : mergedMappings(meaning)) {
      for (const auto& [key, value] : mapping.get_ref<const Json::object_t&>()) {
        const auto found = members.find(key);
        if (found == members.end()) return false;
        isRight[key] = equivalent(value, *found->second.value);
      }
    }
    // To kubectl, a merged `on` and an added `"true"` are two keys, of which either may win.
    const auto wouldSpoil = [&](const auto& one) {
      return !one.second && (members[one.first].isSettled || typedScalar(one.first));
    };
    if (std::ranges::any_of(isRight, wouldSpoil)) return false;
    splicer_.keep(entry.key);
    editValue(cursor, meaning);
    for (const auto& [key, isSettled] : isRight) members[key].isSettled = isSettled;
    return true;
  }

  /// What the value of a `<<` stands for once its anchors have been edited.
  [[nodiscard]] Json meaningOf(Index index) const {
    const YamlNode& node = tree_[index];
    if (node.kind == YamlNode::Kind::sequence) {
      Json meanings = Json::array();
      for (const Index element : tree_.childrenOf(index)) meanings.push_back(meaningOf(element));
      return meanings;
    }
    const auto edited = node.kind == YamlNode::Kind::alias ? anchors_.find(node.target) : anchors_.end();
    return edited != anchors_.end() && edited->second.is_object() ? edited->second : tree_.valueOf(index);
  }

  /// By position if there are as many as before, and otherwise by name or value.
  [[nodiscard]] std::vector<WantedElement> matchElements(std::span<const YamlEntry> entries,
                                                         const Json& wanted) const {
    const bool isByPosition = entries.size() == wanted.size();
    std::multimap<std::string, std::size_t> positions;
    for (std::size_t i = 0; i < entries.size() && !isByPosition; ++i) {
      positions.emplace(identityOfElement(tree_.valueOf(entries[i].value)), i);
    }
    std::vector<WantedElement> elements;
    for (const Json& value : wanted) {
      WantedElement& element =
          elements.emplace_back(WantedElement{elements.size(), [&value] { return value; }});
      if (isByPosition) continue;
      const std::string identity = identityOfElement(value);
      const auto found = positions.lower_bound(identity);
      const bool isFound = found != positions.end() && found->first == identity;
      element.position = isFound ? std::optional(positions.extract(found).mapped()) : std::nullopt;
    }
    return elements;
  }

  void editSequence(Cursor cursor, const std::vector<WantedElement>& elements) {
    Json added = Json::array();
    const auto advanceTo = [&](std::size_t position) {
      for (; cursor.next < position; ++cursor.next) splicer_.remove(cursor);
      if (!added.empty()) splicer_.insert(cursor, std::exchange(added, Json::array()));
    };
    const auto positions = positionsInOrder(elements);
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const std::optional<std::size_t>& position = positions[i];
      if (!position) {
        added.push_back(elements[i].value());
        continue;
      }
      advanceTo(*position);
      editValue(cursor, elements[i].value());
      cursor.hasContent = true;
      ++cursor.next;
    }
    advanceTo(cursor.entries.size());
  }

  const YamlTree& tree_;
  YamlSplicer splicer_;
  std::unordered_map<Index, Json> anchors_;  // What each one that is still in the output stands for.
};

}  // namespace

std::string editYaml(const YamlTree& tree, const Json& wanted, bool isJson) {
  return YamlEditor(tree, isJson).edit(wanted);
}

std::string editObject(const YamlTree& tree, const Json& wanted) {
  return tree[0].kind == YamlNode::Kind::sequence ? YamlEditor(tree, false).editOnlyElement(wanted)
                                                  : editYaml(tree, wanted);
}

std::string editListItems(const YamlTree& tree, const std::vector<WantedElement>& items, bool isJson) {
  return YamlEditor(tree, isJson).editItems(items);
}

}  // namespace gangline
