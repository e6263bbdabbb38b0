#include "render/print.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/yaml_editor.hpp"
#include "manifest/yaml_reader.hpp"
#include "manifest/yaml_text.hpp"
#include "manifest/yaml_writer.hpp"
#include "render/arrange.hpp"
#include "render/krm.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

/// One document of the output, in the order of its members.
struct Block {
  std::string_view separator = {};
  std::string_view given = {};  ///< Bytes of the input.
  std::string_view ready = {};
  std::string written = {};

  [[nodiscard]] std::size_t size() const { return given.size() + ready.size() + written.size(); }
  void appendTo(std::string& text) const { text.append(given).append(ready).append(written); }

  [[nodiscard]] bool startsWithBrace() const {
    for (const std::string_view part : {given, ready, std::string_view(written)}) {
      if (!part.empty()) return trim(part).starts_with('{');
    }
    return false;
  }
};

Block verbatim(const Document& document) { return {document.separator, document.text}; }

/// A new document, with the line breaks of the one that it comes with.
Block added(const Packed& object, const Document& beside) {
  Block block{.ready = object.yaml()};
  if (block.ready.empty()) block.written = writeYaml(object.unpack());
  if (const std::string_view lineBreak = lineBreakOf(beside.text); lineBreak != "\n") {
    return {.written = replaceAll(block.ready.empty() ? block.written : block.ready, "\n", lineBreak)};
  }
  return block;
}

/// Among other documents JSON is read as YAML, which lacks two of its escapes.
bool survivesInYamlStream(const Document& document) {
  const auto has = [&](std::string_view escape) {
    return document.text.find(escape) != std::string_view::npos;
  };
  return !document.isJson || !(has("\\/") || has("\\ud") || has("\\uD"));
}

bool isUnchanged(const Sheet& sheet, const std::vector<Piece>& pieces) {
  return std::ranges::equal(pieces, sheet.items, [](const Piece& piece, const Item& item) {
    return piece.item == &item && item.fate == Item::Fate::kept;
  });
}

/// What can be edited in place of the document: its own tree, unless it is JSON that YAML cannot read.
std::optional<YamlTree> editableTreeOf(const Document& document) {
  try {
    if (survivesInYamlStream(document)) return parseYaml(document.text);
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

Block edited(const Document& document, const Json& wanted) {
  const auto tree = editableTreeOf(document);
  return {.separator = document.separator,
          .written = tree ? editYaml(*tree, wanted, document.isJson) : writeYaml(wanted)};
}

Block blockOf(const Piece& piece, const Sheet& sheet) {
  if (piece.item == nullptr || !piece.item->origin.path.empty()) return added(*piece.object, sheet.document);
  const Document& document = piece.item->origin.document;
  if (piece.item->fate == Item::Fate::kept && survivesInYamlStream(document)) return verbatim(document);
  if (!piece.object->yaml().empty()) return {.separator = document.separator, .ready = piece.object->yaml()};
  return edited(document, piece.object->unpack());
}

/// Where the sheet's List has the piece, if it has.
std::optional<std::size_t> positionOf(const Piece& piece, const Sheet& sheet) {
  if (piece.item == nullptr) return std::nullopt;
  const Origin& origin = piece.item->origin;
  const bool isOwnItem =
      origin.document.text.data() == sheet.document.text.data() && origin.path.segments().size() == 2;
  return isOwnItem ? parseNumber<std::size_t>(origin.path.last()) : std::nullopt;
}

Block blockOfList(const Sheet& sheet, Json list, const std::vector<Piece>& pieces) {
  std::vector<WantedElement> items;
  items.reserve(pieces.size());
  for (const Piece& piece : pieces) {
    items.push_back({positionOf(piece, sheet), [&] {
                       Json object = piece.object->unpack();
                       if (piece.item == nullptr && isResourceList(list)) dropBookkeeping(object);
                       return object;
                     }});
  }
  const Document& document = sheet.document;
  const std::optional<YamlTree> parsed = sheet.listTree ? std::nullopt : editableTreeOf(document);
  if (const YamlTree* tree = parsed ? &*parsed : sheet.listTree.get()) {
    return {.separator = document.separator, .written = editListItems(*tree, items, document.isJson)};
  }
  for (const WantedElement& item : items) list["items"].push_back(item.value());
  return {.separator = document.separator, .written = writeYaml(list)};
}

Block blockOfCutList(const Sheet& sheet, const std::vector<Piece>& pieces) {
  const ListText& list = *sheet.cut;
  std::vector<Block> items(pieces.size());
  forEachInParallel(pieces.size(), [&](std::size_t i) {
    const Piece& piece = pieces[i];
    const std::optional<std::size_t> position = positionOf(piece, sheet);
    if (!position) {
      const Block document = added(*piece.object, sheet.document);
      items[i].written = list.asItem(document.ready.empty() ? document.written : document.ready);
    } else if (piece.item->fate == Item::Fate::kept) {
      items[i].given = list.items[*position];
    } else if (!piece.object->yaml().empty()) {
      items[i].ready = piece.object->yaml();
    } else {
      items[i].written = editObject(list.parseItem(*position), piece.object->unpack());
    }
  });
  Block block{.separator = sheet.document.separator, .given = list.head};
  std::size_t bytes = list.tail.size();
  for (const Block& item : items) bytes += item.size();
  block.written.reserve(bytes);
  for (Block& item : items) std::exchange(item, {}).appendTo(block.written);
  block.written += list.tail;
  return block;
}

std::vector<Block> blocksOf(const Sheet& sheet, const std::vector<Piece>& pieces) {
  const Document& document = sheet.document;
  if (isUnchanged(sheet, pieces) && survivesInYamlStream(document)) return {verbatim(document)};
  std::vector<Block> blocks;
  if (sheet.list) {
    blocks.push_back(sheet.cut && !pieces.empty() ? blockOfCutList(sheet, pieces)
                                                  : blockOfList(sheet, *sheet.list, pieces));
    return blocks;
  }
  for (const Piece& piece : pieces) blocks.push_back(blockOf(piece, sheet));
  // An Application's opening comments go to the first object in its place.
  if (!blocks.empty() && sheet.items.front().fate == Item::Fate::replaced && pieces.front().item == nullptr) {
    blocks.front().separator = document.separator;
    if (!document.isJson) blocks.front().given = document.header();
  }
  return blocks;
}

std::string concatenate(std::vector<std::vector<Block>> blocksBySheet, std::string_view lineBreak) {
  const std::string separator = "---" + std::string(lineBreak);
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const auto& blocks : blocksBySheet) {
    count += blocks.size();
    for (const auto& block : blocks) bytes += block.separator.size() + block.size();
  }
  std::string text;
  text.reserve(bytes + count * (separator.size() + 1));
  for (auto& blocks : blocksBySheet) {
    for (const auto& block : std::exchange(blocks, {})) {
      if (!text.empty() && !text.ends_with('\n')) text += lineBreak;
      // kubectl takes a stream that starts with a brace for JSON throughout.
      const bool needsSeparator = !text.empty() || (count > 1 && block.startsWithBrace());
      text += block.separator.empty() && needsSeparator ? std::string_view(separator) : block.separator;
      block.appendTo(text);
    }
  }
  return text;
}

}  // namespace

std::string printYaml(const std::vector<Sheet>& sheets) {
  const auto pieces = arrange(sheets);
  const auto isOfFirstSource = [&](const Sheet& sheet) {
    return sheet.document.source == sheets.front().document.source;
  };
  if (!sheets.empty() && std::ranges::equal(sheets, pieces, isUnchanged) &&
      std::ranges::all_of(sheets, isOfFirstSource)) {
    return sheets.front().document.source->text;
  }
  std::vector<std::vector<Block>> blocks(sheets.size());
  forEachInParallel(sheets.size(), [&](std::size_t i) { blocks[i] = blocksOf(sheets[i], pieces[i]); });
  return concatenate(
      std::move(blocks),
      lineBreakOf(sheets.empty() ? "" : std::string_view(sheets.front().document.source->text)));
}

std::string printJson(const std::vector<Sheet>& sheets) {
  std::vector<const Packed*> objects;
  for (const auto& pieces : arrange(sheets)) {
    for (const auto& piece : pieces) objects.push_back(piece.object);
  }
  std::vector<std::string> items(objects.size());
  forEachInParallel(objects.size(), [&](std::size_t i) {
    items[i] = "\n    " + join(split(objects[i]->unpack().dump(2), '\n'), "\n    ");
    items[i].shrink_to_fit();
  });

  std::string text = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [";
  constexpr std::string_view end = "\n  ]\n}\n";
  std::size_t bytes = text.size() + end.size();
  for (const auto& item : items) bytes += item.size() + 1;
  text.reserve(bytes);
  for (auto& item : items) text.append(&item == items.data() ? "" : ",").append(std::exchange(item, {}));
  text += end;
  return text;
}

}  // namespace gangline
