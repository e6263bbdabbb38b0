#include "render/print.hpp"

#include <algorithm>

#include "manifest/text.hpp"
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
};

Block verbatim(const Document& document) { return {document.separator, document.text}; }

/// The start of a block that takes the place of `document`, whose opening comments it keeps.
Block inPlaceOf(const Document& document) {
  return {document.separator, document.isJson ? "" : document.header()};
}

Block holding(const Packed& object, Block block) {
  block.ready = object.yaml();
  if (block.ready.empty()) block.written = writeYaml(object.unpack());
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

Block blockOf(const Piece& piece) {
  const bool isWholeDocument = piece.item != nullptr && piece.item->origin.path.empty();
  if (!isWholeDocument) return holding(*piece.object, {});
  const Document& document = piece.item->origin.document;
  if (piece.item->fate == Item::Fate::kept && survivesInYamlStream(document)) return verbatim(document);
  return holding(*piece.object, inPlaceOf(document));
}

std::vector<Block> blocksOf(const Sheet& sheet, const std::vector<Piece>& pieces) {
  if (isUnchanged(sheet, pieces) && survivesInYamlStream(sheet.document)) return {verbatim(sheet.document)};
  if (sheet.list) {
    Json list = *sheet.list;
    Json& items = list["items"];
    for (const auto& piece : pieces) {
      items.push_back(piece.object->unpack());
      if (piece.item == nullptr && isResourceList(list)) dropBookkeeping(items.back());
    }
    Block block = inPlaceOf(sheet.document);
    block.written = writeYaml(list);
    return {std::move(block)};
  }
  std::vector<Block> blocks(pieces.size());
  std::ranges::transform(pieces, blocks.begin(), blockOf);
  if (!blocks.empty() && sheet.items.front().fate == Item::Fate::replaced && pieces.front().item == nullptr) {
    blocks.front() = holding(*pieces.front().object, inPlaceOf(sheet.document));
  }
  return blocks;
}

std::string concatenate(std::vector<std::vector<Block>> blocksBySheet) {
  constexpr std::string_view separator = "---\n";
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const auto& blocks : blocksBySheet) {
    count += blocks.size();
    for (const auto& block : blocks) {
      bytes += block.separator.size() + block.given.size() + block.ready.size() + block.written.size();
    }
  }
  std::string text;
  text.reserve(bytes + count * (separator.size() + 1));
  for (auto& blocks : blocksBySheet) {
    for (const auto& block : std::exchange(blocks, {})) {
      if (!text.empty() && !text.ends_with('\n')) text += '\n';
      // kubectl takes a stream that starts with a brace for JSON throughout.
      const bool needsSeparator = !text.empty() || (count > 1 && trim(block.given).starts_with('{'));
      text += block.separator.empty() && needsSeparator ? separator : block.separator;
      text.append(block.given).append(block.ready).append(block.written);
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
  return concatenate(std::move(blocks));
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
