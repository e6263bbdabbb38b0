#include "manifest/json_lists.hpp"

#include "manifest/tree_builder.hpp"
#include "support/checks.hpp"

namespace gangline::test {
namespace {

/// Each item and each root, as they are parsed, when the text comes in pieces of that size.
Json partsOfList(std::string_view text, std::size_t size) {
  Json parts = Json::array();
  ObjectParser parser;
  const auto keep = [&](std::string_view part) { parts.push_back(parser.parse(part, FieldMask())); };
  ListSplitter splitter(keep, keep);
  for (std::size_t start = 0; start < text.size(); start += size) splitter.feed(text.substr(start, size));
  splitter.finish();
  return parts;
}

}  // namespace

TEST_CASE("a list is cut into the same items wherever its pieces end") {
  const std::string items =
      R"([{"a": "],\"}\\", "items": [1, [2]]}, [3, {}], "x,y", 1.5, null, {"n": -1e3}])";
  const std::string text = R"({"my\"items": [0], "kind": "items", "items" : )" + items +
                           R"(, "z": {"items": [4]}} {"items":[ ]})" + "\n";
  Json expected = Json::parse(items);
  expected.push_back(Json::parse(R"({"my\"items": [0], "kind": "items", "items": [], "z": {"items": [4]}})"));
  expected.push_back(Json::parse(R"({"items": []})"));
  for (std::size_t size = 1; size <= text.size(); ++size) CHECK(partsOfList(text, size) == expected);
}

TEST_CASE("a list that is not JSON is refused") {
  for (const char* text :
       {R"({"items": [{},]})", R"({"items": [,]})", R"({"items": [{} {}]})", R"({"items": [{}}})",
        R"({"items": [{}])", R"({"items": ["a)", "{} x", "{}}", R"({"items": [{"a": tru}]})"}) {
    CHECK_THROWS_AS(partsOfList(text, 3), SyntaxError);
  }
}

TEST_CASE("a mask keeps the fields that it names, in each element of a list") {
  const FieldMask mask = FieldMask().only({"spec", "containers"}, {"name"}).without({"metadata", "bulk"});
  CHECK(
      ObjectParser().parse(
          R"({"metadata": {"bulk": 1, "name": "a"}, "spec": {"containers": [{"name": "b", "env": []}], "c": 2}})",
          mask) ==
      Json::parse(R"({"metadata": {"name": "a"}, "spec": {"containers": [{"name": "b"}], "c": 2}})"));
}

}  // namespace gangline::test
