#include "manifest/yaml_editor.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_reader.hpp"
#include "support/checks.hpp"
#include "support/needs.hpp"
#include "support/process.hpp"
#include "support/yaml_changes.hpp"

namespace gangline::test {
namespace {

/// Writes a document in every style that YAML has. Each comment is different.
class YamlAuthor {
 public:
  explicit YamlAuthor(Dice& dice) : dice_(dice), step_(1 + dice.below(4)) {}

  std::string document() {
    const std::string text =
        "apiVersion: example.org/v1\nkind: Thing\nmetadata: {name: a}\nspec:" + comment() + "\n" +
        mapping(std::string(step_, ' '), 3, false);
    return dice_.oneIn(4) ? replaceAll(text, "\n", "\r\n") : text.substr(0, text.size() - dice_.below(2));
  }

  std::vector<std::string> comments;

 private:
  std::string newComment() { return comments.emplace_back("# c" + std::to_string(comments.size()) + ": [é"); }
  std::string comment() { return dice_.oneIn(4) ? "  " + newComment() : ""; }
  std::string between(const std::string& indent) {
    if (dice_.oneIn(8)) return "\n";
    return dice_.oneIn(6) ? indent + newComment() + "\n" : "";
  }

  /// A node that may have an anchor. An alias of it may follow once `write` has returned.
  std::string anchored(const std::function<std::string()>& write, bool isMapping = false) {
    if (!dice_.oneIn(5)) return write();
    const std::string name = "n" + std::to_string(++names_);
    const std::string text = " &" + name + write();
    anchors_.push_back(name);
    if (isMapping) mappings_.push_back(name);
    return text;
  }

  std::string key() {
    return dice_.pick({"a", "b", "name", "'c d'", "\"e\"", "f.g/h", "on", "7", "é", "i", "j", "k"});
  }

  /// With a space before it.
  std::string inlineNode(const std::string& indent, int depth) {
    if (!anchors_.empty() && dice_.oneIn(6)) return " *" + dice_.pick(anchors_);
    if (depth <= 0 || dice_.oneIn(2)) {
      return anchored([&] {
        return " " +
               dice_.pick({"x", "two words", "1", "0x1F", "yes", "~", "'it''s'", R"("a\tb # c")", "!!str 12",
                           "日本", "''", "'one\n" + indent + "  two'", "one\n" + indent + "  two"});
      });
    }
    const bool isMapping = dice_.oneIn(2);
    return anchored([&] { return flow(indent, depth, isMapping); }, isMapping);
  }

  std::string flow(const std::string& indent, int depth, bool isMapping) {
    const bool isSpread = dice_.oneIn(3);
    const auto gap = [&] { return isSpread ? comment() + "\n" + indent + " " : ""; };
    std::string text = isMapping ? " {" : " [";
    for (auto count = dice_.below(4); count > 0; --count) {
      text += gap();
      if (isMapping || dice_.oneIn(20)) text += " " + key() + ":";
      text += inlineNode(indent + " ", depth - 1);
      if (count > 1 || dice_.oneIn(4)) text += ",";
    }
    return text + gap() + (isMapping ? "}" : "]");
  }

  /// All that follows a colon or a dash.
  std::string value(const std::string& indent, int depth, bool isElement) {
    const std::string inner = indent + std::string(isElement ? 2 : step_, ' ');
    switch (dice_.below(depth > 0 ? 8 : 4)) {
      case 0:
        if (dice_.oneIn(3)) return comment() + "\n";
        return " " + dice_.pick({"|", "|-", "|+", ">", ">+"}) + comment() + "\n" + inner + "one # text\n\n" +
               inner + " two\n";
      case 4:
      case 5:
        if (isElement && dice_.oneIn(2)) return " " + mapping(inner, depth - 1, true);
        return anchored([&] { return comment() + "\n" + mapping(inner, depth - 1, false); }, true);
      case 6:
        return anchored([&] {
          return comment() + "\n" + sequence(isElement || dice_.oneIn(2) ? inner : indent, depth - 1);
        });
      default:
        std::string text = inlineNode(inner, depth);
        return text + comment() + "\n";
    }
  }

  std::string mapping(const std::string& indent, int depth, bool isAfterDash) {
    std::string text;
    for (auto count = 1 + dice_.below(4); count > 0; --count) {
      if (!std::exchange(isAfterDash, false)) text += between(indent) + indent;
      if (!mappings_.empty() && dice_.oneIn(8)) {
        text += dice_.oneIn(3) ? "<<: [*" + dice_.pick(mappings_) + ", {i: 1}]\n"
                               : "<<: *" + dice_.pick(mappings_) + "\n";
        continue;
      }
      text += dice_.oneIn(40) ? "? " + key() + "\n" + indent + ":" : key() + ":";
      text += value(indent, depth, false);
    }
    return text;
  }

  std::string sequence(const std::string& indent, int depth) {
    std::string text;
    for (auto count = 1 + dice_.below(3); count > 0; --count) {
      text += between(indent) + indent + "-";
      text += value(indent, depth, true);
    }
    return text;
  }

  Dice& dice_;
  std::size_t step_;
  int names_ = 0;
  std::vector<std::string> anchors_;
  std::vector<std::string> mappings_;
};

struct EditedSample {
  std::string given;
  std::vector<std::string> comments;
  Json wanted;
  std::string edited;
};

EditedSample editedSample(Dice& dice) {
  YamlAuthor author(dice);
  EditedSample sample{author.document(), author.comments, {}, {}};
  CAPTURE(sample.given);
  const YamlTree tree = parseYaml(sample.given);
  sample.wanted = tree.valueOf();
  sample.wanted["spec"] = randomlyChanged(sample.wanted["spec"], dice, 4 + dice.below(12));
  sample.edited = editYaml(tree, sample.wanted);
  return sample;
}

}  // namespace

TEST_CASE("an edit changes only what it must, in the style of the text") {
  struct Row {
    std::string given;
    std::string wanted;
    std::string edited;
  };
  const std::vector<Row> rows = {
      {"a:   1  # one\n\nb: 'x'\n", "{a: 2, b: z}", "a:   2  # one\n\nb: 'z'\n"},
      {"a:\n    b: 1\n# next\nc:\n  - 1\n", "{a: {b: 1, d: {e: [f]}}, c: [1]}",
       "a:\n    b: 1\n    d:\n        e:\n          - f\n# next\nc:\n  - 1\n"},
      {"a: {b: 1} # é\r\nc: [x]\r\n", "{a: {b: 1, d: 'p, q'}, c: [w, x], e: 1}",
       "a: {b: 1, d: \"p, q\"} # é\r\nc: [w, x]\r\ne: 1\r\n"},
      {"a: [\n  1,  # one\n]\n", "{a: [1, 2]}", "a: [\n  1,  # one\n  2,\n]\n"},
      {"a:  # none\nb: {}\n", "{a: {c: 1}, b: {d: 2}}", "a:  # none\n  c: 1\nb:\n  d: 2\n"},
      {"a: 1\nb: 2  # why\nc: 3", "{a: 1, c: 3}", "a: 1\n# why\nc: 3\n"},
      {"a:\n# the main one\n- name: m\n", "{a: [{name: s}, {name: m, b: 1}]}",
       "a:\n- name: s\n# the main one\n- name: m\n  b: 1\n"},
      {"a: |\n  text\n\nz: 1\n", R"({a: "text\n", z: 1, b: 1})", "a: |\n  text\n\nz: 1\nb: 1\n"},
      {"a: &x {b: 1}\nc: *x\nd: *x\n", "{a: {b: 1}, c: {b: 2}, d: {b: 1}}",
       "a: &x {b: 1}\nc:\n  b: 2\nd: *x\n"},
      {"a: &x {b: 1}\nc: *x\nd: *x\n", "{a: {b: 2}, c: {b: 2}, d: {b: 1}}",
       "a: &x {b: 2}\nc: *x\nd:\n  b: 1\n"},
      {"a: &x {b: 1, c: 1}\nd:\n  <<: *x\n", "{a: {b: 1, c: 1}, d: {b: 1, c: 2}}",
       "a: &x {b: 1, c: 1}\nd:\n  <<: *x\n  c: 2\n"},
      {"a: 1\n", R"({a: 1, b: {c: "x\n\ny\n", d: "z\n"}})",
       "a: 1\nb:\n  c: |\n    x\n\n    y\n  d: \"z\\n\"\n"},
      {"a: [host:, é]\nb: 1\n", "{a: ['host:', é], b: 2}", "a: [host:, é]\nb: 2\n"},
  };
  for (const Row& row : rows) CHECK(editYaml(parseYaml(row.given), yaml(row.wanted)) == row.edited);
}

TEST_CASE("edited JSON keeps its order and indentation") {
  const std::string given = "{\n\t\"b\": {\"c\": [1, 2]},\n\t\"a\": {}\n}\n";
  CHECK(editYaml(parseYaml(given), yaml("{a: {d: e}, b: {c: [1, 2], f: g}, h: [i]}"), true) ==
        "{\n\t\"b\": {\"c\": [1, 2], \"f\": \"g\"},\n\t\"a\": {\n\t\t\"d\": \"e\"\n\t},\n\t\"h\": "
        "[\n\t\t\"i\"\n\t]\n}\n");
}

TEST_CASE("property: an edited text reads as what was wanted, and has all its comments") {
  Dice dice(1);
  const std::string more = environment("YAML_SAMPLES");
  for (int round = parseNumber<int>(more).value_or(1500); round > 0; --round) {
    const EditedSample sample = editedSample(dice);
    INFO(sample.given, "\n--- became\n", sample.edited);
    REQUIRE(canonical(parseYaml(sample.edited).valueOf()) == canonical(sample.wanted));
    for (const std::string& comment : sample.comments) REQUIRE(sample.edited == Has{comment});
  }
}

TEST_CASE("property: kubectl reads an edited text as what was wanted" * needsKubernetes()) {
  Dice dice(2);
  std::string stream;
  std::vector<EditedSample> samples;
  while (samples.size() < 1000) stream += "---\n" + samples.emplace_back(editedSample(dice)).edited;
  const auto read =
      documentsOf(outputOf({"kubectl", "label", "--local", "-f", "-", "x=y", "-o", "json"}, stream));
  REQUIRE(read.size() == samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    REQUIRE_MESSAGE(canonical(read[i]["spec"]) == canonical(samples[i].wanted["spec"]), samples[i].edited);
  }
}

}  // namespace gangline::test
