#include "gangline/names.hpp"

#include "manifest/label_selector.hpp"
#include "manifest/text.hpp"
#include "support/checks.hpp"

namespace gangline::test {

TEST_CASE("Kubernetes' rules for names") {
  struct Row {
    std::string text;
    bool dnsLabel, subdomain, labelValue, key;
  };
  const std::vector<Row> rows = {
      {"a-1", true, true, true, true},
      {"a.b", false, true, true, true},
      {"A_b", false, false, true, true},
      {"example.org/a", false, false, false, true},
      {"a/b/c", false, false, false, false},
      {"a-", false, false, false, false},
      {"a..b", false, false, true, true},
      {"", false, false, true, false},
      {std::string(63, 'a'), true, true, true, true},
      {std::string(64, 'a'), false, true, false, false},
      {std::string(254, 'a'), false, false, false, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.text);
    CHECK(isDnsLabel(row.text) == row.dnsLabel);
    CHECK(isDnsSubdomain(row.text) == row.subdomain);
    CHECK(isLabelValue(row.text) == row.labelValue);
    CHECK(isMetadataKey(row.text) == row.key);
  }
}

TEST_CASE("fingerprints are FNV-1a, as stored names need them to stay") {
  // FNV-1a of "foobar" is published as 85944171f73967e8; folded, the low half is 72ad2699.
  CHECK(fingerprint("foobar", 16) == "9962da2717144958");
}

TEST_CASE("a unique name is a DNS label whatever its stem") {
  for (const std::string& stem :
       std::vector<std::string>{"", "_", "A_b.c", "-a-", "日本", std::string(300, 'x')}) {
    CAPTURE(stem);
    CHECK(isDnsLabel(uniqueName(stem, "one")));
    CHECK(uniqueName(stem, "one") != uniqueName(stem, "two"));
  }
  CHECK(uniqueName("A_b.c", "x").starts_with("a-b-c-"));
}

TEST_CASE("label selectors") {
  const Json object = yaml("metadata: {labels: {team: ml, tier: batch}}");
  for (const char* text : {"", "team", "!gone", "team=ml", "team == ml,tier!=web", "gone!=x",
                           "team in (a, ml),tier notin (web)"}) {
    CHECK_MESSAGE(LabelSelector(text).matches(object), std::string(text));
  }
  for (const char* text : {"gone", "!team", "team=", "team=ml,tier=web", "team notin (ml)", "gone in (x)"}) {
    CHECK_MESSAGE(!LabelSelector(text).matches(object), std::string(text));
  }
  for (const char* text : {"a b", "a in x", "a in", "=x", "a=b,", "a in (b"}) {
    CHECK(errorOf([&] { LabelSelector{text}; }) == Has{"--selector: cannot read"});
  }
}

TEST_CASE("text from input cannot steer a terminal") {
  CHECK(printable("a\x1b[2J\n\xc2\x9b\xff é") == "a\\u001b[2J\\u000a\\u009b\\xff é");
}

}  // namespace gangline::test
