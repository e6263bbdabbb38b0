#include "manifest/yaml_splicer.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/yaml_text.hpp"

namespace gangline {
namespace {

bool isFlow(const YamlNode& node) { return node.style == YamlNode::Style::flow; }
bool needsLines(const Json& value) { return value.is_structured() && !value.empty(); }

/// The end of the line before the one that starts at `start`.
std::size_t previousLineEnd(std::string_view text, std::size_t start) {
  return start - (text.substr(0, start).ends_with("\r\n") ? 2 : 1);
}

std::size_t lastLineEnd(std::string_view text) {
  return text.ends_with('\n') ? previousLineEnd(text, text.size()) : text.size();
}

}  // namespace

YamlSplicer::YamlSplicer(const YamlTree& tree, bool isJson)
    : tree_(tree),
      text_(tree.text()),
      lineBreak_(lineBreakOf(text_)),
      style_(blockStyleOf(tree)),
      flowStyle_{isJson} {
  out_.reserve(text_.size() + 1024);
  if (!isJson || tree[0].next == 1 || !startsLine(text_, tree[1].begin)) return;
  const std::string_view first = indentationAt(text_, tree[1].begin);
  flowStyle_.indent = first.substr(std::min(indentationAt(text_, tree[0].begin).size(), first.size()));
}

void YamlSplicer::keep(YamlTree::Index node) {
  isAfterBlockScalar_ = tree_[tree_[node].next - 1].isBlockScalar();
}

void YamlSplicer::replaceKey(YamlTree::Index key, const std::string& name) {
  cut(tree_[key].begin, tree_[key].end);
  out_ += writeQuoted(name, '"');
}

void YamlSplicer::replaceRoot(const Json& value) {
  const YamlNode& root = tree_[0];
  if (flowStyle_.isJson) {
    cut(root.begin, root.end);
    write(inFlow(value, true), "");
    return;
  }
  cut(0, lastLineEnd(text_));
  for (const std::string_view comment : commentsIn(tree_, 0, 0, text_.size())) {
    // Only a plain line break must end it.
    out_.append(printable(replaceAll(comment, "\t", " "))).append(lineBreak_);
  }
  write(inBlock(value), "");
}

void YamlSplicer::replaceValue(const Cursor& cursor, const Json& value) {
  const YamlEntry& entry = cursor.entries[cursor.next];
  const YamlNode& old = tree_[entry.value];
  const std::string indentation = indentationOf(cursor);
  // What stands between the indicator and a value on the same line stays, unless further lines must align
  // with it.
  const bool keepsSpacing =
      (isFlow(cursor.node) || !needsLines(value)) && old.begin < old.end &&
      old.begin == skipSpaces(text_, entry.afterIndicator) &&
      (old.begin > entry.afterIndicator || flowStyle_.isJson || entry.key == entry.value);
  const std::size_t begin = keepsSpacing ? old.begin : entry.afterIndicator;
  const auto comments = commentsIn(tree_, entry.value, begin, old.end);
  const bool goesBelow = !isFlow(cursor.node) && entry.key != entry.value && needsLines(value);

  cut(goesBelow ? entry.afterIndicator : begin, old.end);
  if (!goesBelow) {
    if (!keepsSpacing) out_ += ' ';
    if (!value.is_structured()) {
      out_ += scalarFor(old, value, isFlow(cursor.node));
    } else {
      if (isFlow(cursor.node)) {
        write(inFlow(value, hasOwnLines(cursor)), indentation);
      } else {
        write(inBlock(value), indentation + "  ");
      }
    }
  }
  if (text_.substr(old.end).starts_with('#')) out_ += ' ';
  if (isFlow(cursor.node)) {
    writeFlowComments(comments, indentation);
    return;
  }

  cut(lineEnd(text_, old.end), lineEnd(text_, old.end));
  const std::size_t step = value.is_array() ? style_.sequenceIndent : style_.mappingIndent;
  const std::string inner = indentation + std::string(goesBelow ? step : 0, ' ');
  writeComments(comments, inner);
  if (goesBelow) write("\n" + inBlock(value), inner);
}

void YamlSplicer::remove(const Cursor& cursor) {
  if (isFlow(cursor.node)) {
    removeFromFlow(cursor);
    return;
  }
  const YamlEntry& entry = cursor.entries[cursor.next];
  std::size_t begin = entry.begin == 0 ? 0 : text_.find_last_not_of(' ', entry.begin - 1) + 1;
  if (begin > 0 && startsLine(text_, begin)) begin = previousLineEnd(text_, begin);
  std::size_t end = lineEnd(text_, entry.end);
  // A block scalar would take in the blank lines and the indented comments that then follow it.
  if (isAfterBlockScalar_) {
    const std::size_t token = nextToken(text_, end);
    end = std::max(
        end, token == text_.size() ? lastLineEnd(text_) : previousLineEnd(text_, lineStart(text_, token)));
  }
  const bool wasAfterBlockScalar = isAfterBlockScalar_;
  cut(begin, end);
  isAfterBlockScalar_ = wasAfterBlockScalar;
  writeComments(commentsIn(tree_, entry.key, entry.begin, end), indentationOf(cursor));
}

void YamlSplicer::removeFromFlow(const Cursor& cursor) {
  const YamlEntry& entry = cursor.entries[cursor.next];
  // One comma goes with it.
  const std::size_t begin = cursor.hasContent ? cursor.entries[cursor.next - 1].end : entry.begin;
  const bool isLast = cursor.next + 1 == cursor.entries.size();
  const std::size_t end = cursor.hasContent || isLast ? entry.end : cursor.entries[cursor.next + 1].begin;
  cut(begin, end);
  if (text_.substr(end).starts_with('#')) out_ += ' ';
  writeFlowComments(commentsIn(tree_, entry.key, begin, end), indentationOf(cursor));
}

void YamlSplicer::insert(const Cursor& cursor, const Json& entries) {
  if (isFlow(cursor.node)) {
    insertInFlow(cursor, entries);
    return;
  }
  const std::string indentation = indentationOf(cursor);
  if (cursor.next > 0) {
    const std::size_t end = lineEnd(text_, cursor.entries[cursor.next - 1].end);
    cut(end, end);
    write("\n" + inBlock(entries), indentation);
    return;
  }
  // The comments above the first entry stay with it.
  std::size_t place = cursor.entries.front().begin;
  while (startsLine(text_, place) && lineStart(text_, place) > copied_) {
    const std::size_t above = lineStart(text_, previousLineEnd(text_, lineStart(text_, place)));
    if (!text_.substr(above).starts_with(indentation + "#")) break;
    place = above + indentation.size();
  }
  cut(place, place);
  write(inBlock(entries) + "\n", indentation);
}

void YamlSplicer::insertInFlow(const Cursor& cursor, const Json& entries) {
  const std::string indentation = indentationOf(cursor);
  const bool isSpread = hasOwnLines(cursor);
  const std::string gap = isSpread ? "\n" : " ";
  std::vector<std::string> texts;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    texts.push_back((entries.is_object() ? writeFlowKey(entry.key(), flowStyle_) : "") +
                    inFlow(*entry, isSpread));
  }
  const std::string added = join(texts, "," + gap);

  const bool isAtEnd = cursor.next == cursor.entries.size();
  if (!cursor.hasContent && !isAtEnd) {
    cut(cursor.entries[cursor.next].begin, cursor.entries[cursor.next].begin);
    write(added + "," + gap, indentation);
    return;
  }
  const std::size_t end = cursor.entries[cursor.next - 1].end;
  cut(end, end);
  // A comment at the end of the line stays with the entry that it follows.
  std::size_t rest = skipSpaces(text_, end);
  const bool hasComma = text_[rest] == ',';
  if (hasComma) rest = skipSpaces(text_, rest + 1);
  if (!cursor.hasContent || text_[rest] != '#') {
    write(cursor.hasContent ? "," + gap + added : added, indentation);
    if (text_[end] == '#') out_ += ' ';
    return;
  }
  if (!hasComma) out_ += ',';
  cut(lineEnd(text_, rest), lineEnd(text_, rest));
  write("\n" + added + (hasComma ? "," : ""), indentation);
}

std::string YamlSplicer::finish() && {
  cut(text_.size(), text_.size());
  if (!text_.ends_with('\n')) out_ += out_.ends_with('\r') ? "\n" : lineBreak_;
  return std::move(out_);
}

void YamlSplicer::cut(std::size_t begin, std::size_t end) {
  if (begin > copied_) out_ += text_.substr(copied_, begin - copied_);
  copied_ = std::max(copied_, end);
  isAfterBlockScalar_ = false;
}

void YamlSplicer::write(std::string_view lines, std::string_view indentation) {
  for (auto end = lines.find('\n'); end != npos; end = lines.find('\n')) {
    out_.append(lines.substr(0, end)).append(lineBreak_);
    lines.remove_prefix(end + 1);
    if (!lines.starts_with('\n')) out_ += indentation;
  }
  out_ += lines;
}

void YamlSplicer::writeComments(const std::vector<std::string_view>& comments, std::string_view indentation) {
  for (const std::string_view comment : comments) {
    const auto offset = static_cast<std::size_t>(comment.data() - text_.data());
    const bool keepsIndentation =
        !isAfterBlockScalar_ && startsLine(text_, offset) && indentationAt(text_, offset).find('\t') == npos;
    out_.append(lineBreak_)
        .append(keepsIndentation ? indentationAt(text_, offset) : indentation)
        .append(comment);
  }
}

void YamlSplicer::writeFlowComments(const std::vector<std::string_view>& comments,
                                    std::string_view indentation) {
  for (const std::string_view comment : comments)
    out_.append(" ").append(comment).append(lineBreak_).append(indentation);
}

std::string YamlSplicer::inBlock(const Json& value) const {
  std::string lines = writeYaml(value, style_);
  lines.pop_back();
  return lines;
}

std::string YamlSplicer::inFlow(const Json& value, bool hasOwnLines) const {
  return writeFlow(value, {flowStyle_.isJson, hasOwnLines ? flowStyle_.indent : ""});
}

std::string YamlSplicer::scalarFor(const YamlNode& old, const Json& value, bool isInFlow) const {
  const bool isSingle = old.style == YamlNode::Style::singleQuoted;
  if (value.is_string() && (isSingle || old.style == YamlNode::Style::doubleQuoted)) {
    const auto& text = value.get_ref<const std::string&>();
    // JSON in an annotation is not readable in double quotes.
    if (isSingle || text.find('"') == npos) return writeQuoted(text, isSingle ? '\'' : '"');
  }
  return isInFlow ? inFlow(value, false) : inBlock(value);
}

std::string YamlSplicer::indentationOf(const Cursor& cursor) const {
  if (isFlow(cursor.node)) {
    // Finding the start of a line that holds the whole document would take quadratic time.
    return hasOwnLines(cursor) ? std::string(indentationAt(text_, cursor.entries.back().begin)) : " ";
  }
  const std::size_t first = cursor.entries.front().begin;
  return std::string(first - lineStart(text_, first), ' ');  // NOLINT(*-braced-init-list)
}

bool YamlSplicer::hasOwnLines(const Cursor& cursor) const {
  return startsLine(text_, cursor.entries.back().begin);
}

}  // namespace gangline
