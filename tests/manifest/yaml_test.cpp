#include "manifest/document.hpp"
#include "manifest/files.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_writer.hpp"
#include "support/checks.hpp"
#include "support/needs.hpp"
#include "support/process.hpp"

namespace gangline::test {
namespace {

struct Reading {
  std::string yaml;
  std::string json;
};

/// The right-hand sides are kubectl's; a test below asks it again.
std::vector<Reading> readings() {
  return {
      {R"(["true", "123", "no", '', "~", 'null'])", R"(["true","123","no","","~","null"])"},
      {"[yes, on, n, Off, Y, TRUE, tRUE, ~, null]", R"([true,true,false,false,true,true,"tRUE",null,null])"},
      {"{y: 1, 0x10: 2, 1.10: 3, 'n': 4}", R"({"true":1,"16":2,"1.1":3,"n":4})"},
      {"[0755, 0o755, 0x1F, 1_000, 0b11, -0x1F, +12, 089]", "[493,493,31,1000,3,-31,12,89]"},
      {"[1e3, .5, 1.10, 1., -.5, 1.0, 1e21]", "[1000,0.5,1.1,1,-0.5,1,1e+21]"},
      {"[._5, 1e400, 0o8, _1, 1.2.3, +, --1, -inf, 0x]",
       R"(["._5","1e400","0o8","_1","1.2.3","+","--1","-inf","0x"])"},
      {"[9223372036854775807, -9223372036854775808]", "[9223372036854775807,-9223372036854775808]"},
      {"[2024-01-02, 1:30, !!str 12, !!str null, !custom 12]", R"(["2024-01-02","1:30","12","null","12"])"},
      {R"([!!int "12", !!bool "yes", !!binary aGk=])", R"([12,true,"hi"])"},
      {"[&base {a: 1, b: 2}, {<<: *base, b: 3}]", R"([{"a":1,"b":2},{"a":1,"b":3}])"},
      {"[scp, host:, {a: x:}, 'q:]', {\"k\":}]", R"(["scp","host:",{"a":"x:"},"q:]",{"k":null}])"},
      {"{a: 1, <<: {a: 2}}", R"({"a":2})"},
      {"{<<: [{a: 2}, {a: 3, c: 1}], '<<': 4}", R"({"a":2,"c":1,"<<":4})"},
      {"{<<: {<<: {a: 1}, b: 2}}", R"({"a":1,"b":2})"},
      {"{a: 1, b: 2, a: 3}", R"({"a":3,"b":2})"},
      {R"("\u00e9\x85\N\_\t")", "\"\u00e9\u0085\u0085\u00a0\\t\""},
      {"|\n  a\n\n  b\n", R"("a\n\nb\n")"},
      {"|-\n  a\n", R"("a")"},
      {"|+\n  a\n\n", R"("a\n\n")"},
      {">\n  a\n  b\n", R"("a b\n")"},
      {">+\n  a\n  b\n\n\n", R"("a b\n\n\n")"},
      {"[é, &x 'it''s\n\n\n  ', \"\n\n  \"]", R"(["é","it's\n\n","\n"])"},
      {"|\r\n  a\r\n  b\r\n", R"("a\nb\n")"},
      {"# old Mac\r  a: 1\r  b: 2\r", R"({"a":1,"b":2})"},
      {"|\n  no final break", R"("no final break\n")"},
  };
}

constexpr const char* objectStart = "apiVersion: example.org/v1\nkind: Thing\nmetadata: {name: a}\n";

Outcome askKubectl(const std::string& manifest) {
  return run({"kubectl", "label", "--local", "-f", "-", "x=y", "-o", "json"}, manifest);
}

Json kubectlReading(const std::string& spec) {
  const Outcome outcome = askKubectl(objectStart + spec);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return Json::parse(outcome.out)["spec"];
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string billionLaughs() {
  std::string text = "a0: &a0 [lol, lol, lol, lol, lol, lol, lol, lol, lol]\n";
  for (int i = 1; i < 10; ++i) {
    const std::string name = "a" + std::to_string(i);
    text.append(name).append(": &").append(name).append(" [");
    text += repeated("*a" + std::to_string(i - 1) + ",", 9) + "]\n";
  }
  return text;
}

struct Refusal {
  std::string text;
  std::string error;
};

std::vector<Refusal> refusals() {
  return {
      {"a: 1\nb: \"unterminated\nc: 2\nd: 3\n", "test.yaml:2: not valid YAML: a quote"},
      {"a: 'unterminated\n", "test.yaml:1: not valid YAML: a quote"},
      {",", "test.yaml:1: unexpected text"},
      {"a: &x [*x]", "inside its own anchor"},
      {"a: *nowhere", "test.yaml:1: not valid YAML"},
      {"a: " + repeated("[", 100'000), "nested more than 200 levels"},
      {repeated(R"({"a":)", 200'000) + "1" + repeated("}", 200'000), "nested more than 200 levels"},
      {billionLaughs(), "aliases expand the document"},
      {"a: 1\n b: 2\n", "test.yaml:2: not valid YAML"},
      {"a:\n\tb: 1\n", "indent with spaces, not tabs"},
      {"a:\u00a01\nb: 2\n", "replace the no-break space"},
      {"a: [1, 2\n", "test.yaml:1: not valid YAML"},
      {"a: .inf", "JSON has no number"},
      {"~: 1", "a key must be a string"},
      {"a: !!int abc", "is not a !!int"},
      {"a: {<<: 1}", "`<<` takes a mapping"},
      {"a: 1\nb: x\x04y\n", "test.yaml:2: not valid YAML: control character \\u0004"},
      {"a: 1\n--- b: 2\n", "test.yaml:2: only a comment may follow"},
      {"{\"a\": 1}\n{\"a\": 2}\n{\"a\":\n}\n", "test.yaml:4: not valid JSON"},
  };
}

std::string awkwardText(Dice& dice) {
  static const std::vector<std::string> pieces = {"yes",    "no",     "null",
                                                  "~",      "0",      "12",
                                                  "1e3",    "0x1F",   "0o7",
                                                  "1_0",    ".5",     ".inf",
                                                  "-",      "+",      ":",
                                                  " ",      "#",      "\n",
                                                  "\n",     "\t",     "\r",
                                                  "'",      "\"",     "\\",
                                                  "<<",     "=",      "?",
                                                  "[",      "]",      "{",
                                                  "}",      ",",      "&",
                                                  "*",      "!",      "|",
                                                  ">",      "%",      "@",
                                                  "`",      "---",    "...",
                                                  "word",   "500m",   "2024-01-02",
                                                  "é",      "日本",   "😀",
                                                  "y",      "e",      "\x1b",
                                                  "\x7f",   "\u0085", "\u00a0",
                                                  "\u2028", "\ufeff", std::string(1, '\0')};
  std::string text;
  for (auto count = dice.below(5); count > 0; --count) text += dice.pick(pieces);
  return dice.oneIn(200) ? repeated(text, 600) : text;
}

Json anyValue(Dice& dice, int depth) {
  switch (dice.below(depth > 0 ? 9 : 6)) {
    case 0:
      return dice.oneIn(3) ? Json() : Json(dice.oneIn(2));
    case 1:
      return dice.oneIn(2) ? Json(static_cast<int>(dice.below(2000)) - 1000)
                           : Json(static_cast<double>(dice.below(999)) + 0.1);
    case 6: {
      Json list = Json::array();
      for (auto count = dice.below(4); count > 0; --count) list.push_back(anyValue(dice, depth - 1));
      return list;
    }
    case 7:
    case 8: {
      Json mapping = Json::object();
      for (auto count = dice.below(4); count > 0; --count) {
        mapping[awkwardText(dice)] = anyValue(dice, depth - 1);
      }
      return mapping;
    }
    default:
      return awkwardText(dice);
  }
}

std::string utf16(const std::u16string& text, bool bigEndian) {
  std::string bytes;
  for (const char16_t unit : u"\ufeff" + text) {
    const std::string pair = {static_cast<char>(unit >> 8U), static_cast<char>(unit & 0xffU)};
    bytes += bigEndian ? pair : std::string(pair.rbegin(), pair.rend());
  }
  return bytes;
}

}  // namespace

TEST_CASE("scalars, tags and merge keys get kubectl's types") {
  for (const auto& row : readings()) {
    CAPTURE(row.yaml);
    CHECK(yaml("spec: " + row.yaml)["spec"].dump() == row.json);
    CHECK(documentsOf("spec: " + row.yaml).at(0)["spec"].dump() == row.json);
  }
}

TEST_CASE("kubectl agrees with the tables of readings and refusals" * needsKubernetes()) {
  for (const auto& row : readings()) {
    CAPTURE(row.yaml);
    CHECK(canonical(kubectlReading("spec: " + row.yaml)) == canonical(Json::parse(row.json)));
  }
  for (const auto& row : refusals()) {
    CAPTURE(row.error);
    CHECK(askKubectl(row.text.starts_with('{') ? row.text : objectStart + row.text).status != 0);
  }
}

TEST_CASE("text that kubectl refuses is refused, with its line") {
  for (const auto& row : refusals()) CHECK(errorOf([&] { documentsOf(row.text); }) == Has{row.error});
  for (const auto& row : refusals()) {
    if (!row.text.starts_with("{\"a\": 1}")) CHECK(errorOf([&] { yaml(row.text); }) == Has{row.error});
  }
}

TEST_CASE("text that kubectl would drop or replace in silence is refused") {
  CHECK(errorOf([] { documentsOf("a: 1\nb: \xff\n"); }) == Has{"test.yaml:2: not valid UTF-8"});
  CHECK(errorOf([] { documentsOf("a: 1\n...\nb: 2\n"); }) == Has{"test.yaml:3: unexpected text"});
  CHECK(yaml("a: 1\n...\n").dump() == R"({"a":1})");
}

TEST_CASE("limits lie where they are stated") {
  const auto nested = [](std::size_t levels) { return repeated("[", levels) + repeated("]", levels); };
  CHECK(yaml(nested(limits::nesting)).is_array());
  CHECK(errorOf([&] { yaml(nested(limits::nesting + 1)); }) == Has{"nested more than"});
  CHECK(errorOf([&] {
          yaml("- &a " + nested(150) + "\n- " + repeated("[", 99) + "*a" + repeated("]", 99));
        }) == Has{"nested more than"});
  CHECK(errorOf([] { yaml("a: " + std::string(limits::documentBytes, 'x')); }) == Has{"larger than 64 MiB"});
  for (const char* document : {"---\n", "{}"}) {
    CHECK(errorOf([&] { documentsOf(repeated(document, 1'000'001)); }) == Has{"more than 1000000 documents"});
  }
  CHECK(yaml("a: |\n  " + repeated("[", 50'000))["a"].get<std::string>().size() == 50'001);
}

TEST_CASE("an object with 50,000 keys keeps them all, in order") {
  std::string block;
  std::string json = "{";
  for (int i = 50'000; i > 0; --i) {
    block += "k" + std::to_string(i) + ": 1\n";
    json += "\"k" + std::to_string(i) + "\":1" + (i > 1 ? "," : "}");
  }
  CHECK((yaml(block).dump() == json));
  CHECK((writeYaml(yaml(json)) == block));
  CHECK(equivalent(yaml(block), yaml(json)));
}

TEST_CASE("encodings and stream shapes") {
  const std::vector<Reading> streams = {
      {"a: 1\r\n---\r\nb: é\r\n", R"([{"a":1},{"b":"é"}])"},
      {"\xef\xbb\xbf"
       "a: 1",
       R"([{"a":1}])"},
      {"\xef\xbb\xbf{\"a\": 1}", R"([{"a":1}])"},
      {utf16(u"a: 😀\r\n---\r\nb: é\r\n", false), R"([{"a":"😀"},{"b":"é"}])"},
      {utf16(u"a: 😀\n", true), R"([{"a":"😀"}])"},
      {"---\n---\n# only a comment\n--- # another\na: 1\n---", R"([{"a":1}])"},
      {"", "[]"},
      {"{\"a\": \"}\\\"\"}{\"b\": 2}\n\t{\"c\": \"\\ud83d\\ude00\\/\"}",
       R"([{"a":"}\""},{"b":2},{"c":"😀/"}])"},
      {"{\"a\": 1}\n---\nb: 2\n", R"([{"a":1},{"b":2}])"},
      {"{a: yes} # flow YAML\n", R"([{"a":true}])"},
      {"a: |\n  ---\n  b\n", R"([{"a":"---\nb\n"}])"},
  };
  for (const auto& row : streams) {
    CAPTURE(row.yaml);
    CHECK(Json(documentsOf(row.yaml)).dump() == row.json);
  }
  CHECK(errorOf([] {
          documentsOf(
              "\xff\xfe"
              "a");
        }) == Has{"not valid UTF-16"});
}

TEST_CASE("documents add up to the bytes of their source") {
  const std::string text = "# head\r\n--- # one\r\na: 1\r\n---\n---\n{\"b\": 2} {\"c\": 3}\n---\nd: 4";
  std::string joined;
  for (const auto& document : splitDocuments({"test.yaml", text})) {
    joined.append(document.separator).append(document.text);
  }
  CHECK(joined == text);
}

TEST_CASE("an error names the line of its field") {
  const Parsed file = parseSingle({"f.yaml", "---\n# comment\na:\n  b:\n  - c: 1\n  - c: 2\n    d: x\n"});
  CHECK(errorOf([&] { file.root()["a"]["b"].elements()[1]["d"].fail("no"); }) == "f.yaml:7: a.b[1].d: no");
  CHECK(errorOf([&] { file.root()["a"]["missing"].fail("no"); }) == "f.yaml:3: a.missing: no");
}

TEST_CASE("the writer lays YAML out as kubectl does") {
  const std::string text = R"(a:
  list:
  - name: x
    args:
    - --epochs
    - "10"
  - - 1.5
    - null
  script: |
    one

    two
  empty: {}
  json: '{"v":1}'
"y": 500m
)";
  CHECK(writeYaml(yaml(text)) == text);
}

TEST_CASE("property: what is written reads back the same, in the same order") {
  Dice dice(1);
  for (int round = 0; round < 5000; ++round) {
    const Json value = Json::object({{"spec", anyValue(dice, 4)}});
    const std::string text = writeYaml(value);
    CAPTURE(text);
    REQUIRE(yaml(text).dump() == value.dump());
    REQUIRE(documentsOf(text).at(0).dump() == value.dump());
  }
}

TEST_CASE("property: kubectl reads what is written as the same value" * needsKubernetes()) {
  Dice dice(2);
  Json values = Json::array();
  for (int round = 0; round < 3000; ++round) values.push_back(anyValue(dice, 4));
  const Json read = kubectlReading(writeYaml(Json::object({{"spec", values}})));
  REQUIRE(read.size() == values.size());
  for (std::size_t i = 0; i < values.size(); ++i) REQUIRE(canonical(read[i]) == canonical(values[i]));
}

}  // namespace gangline::test
