#include "reconcile/amendment.hpp"

#include "support/checks.hpp"

namespace gangline::test {

TEST_CASE("an amendment changes what gangline wrote, and leaves what others did") {
  struct Row {
    std::string what, sent, found, wanted, after;
  };
  // `after` is empty where no request is needed.
  const std::vector<Row> rows = {
      {"a changed value", "{min: 4}", "{min: 4}", "{min: 8}", "{min: 8}"},
      {"a default of the server's", "{min: 4}", "{min: 4, queue: default}", "{min: 4}", ""},
      {"the same, beside a change", "{min: 4}", "{min: 4, queue: q}", "{min: 2}", "{min: 2, queue: q}"},
      {"an amount in another form", "{cpu: 2000m}", "{cpu: '2'}", "{cpu: 2000m}", ""},
      {"a zero that the server left out", "{min: 0, a: 1}", "{a: 1}", "{min: 0, a: 1}", ""},
      {"a field that is no longer wanted", "{min: 4, need: {cpu: 4}}", "{min: 4, need: {cpu: 4}}", "{min: 4}",
       "{min: 4}"},
      {"one key of a mapping", "{tasks: {a: 1, b: 1}}", "{tasks: {a: 1, b: 1, theirs: 1}}", "{tasks: {a: 1}}",
       "{tasks: {a: 1, theirs: 1}}"},
      {"a shorter list", "{parts: [a, b]}", "{parts: [a, b]}", "{parts: [a]}", "{parts: [a]}"},
      {"a field that someone removed", "{min: 4, a: 1}", "{a: 1}", "{min: 4, a: 1}", "{min: 4, a: 1}"},
  };
  const auto group = [](const std::string& spec) {
    return yaml("{apiVersion: example.org/v1, kind: Group, metadata: {name: g}, spec: " + spec + "}");
  };
  for (const Row& row : rows) {
    for (const bool hasNote : {true, false}) {
      INFO(row.what, hasNote ? ", with a note of its fields" : ", as `submit` created it");
      Json found = group(row.sent);
      if (hasNote) noteFields(found);
      found["spec"] = yaml(row.found);
      const Json patch = amendmentFor(found, group(row.wanted), hasNote ? Json() : group(row.sent));
      CHECK(patch.is_null() == row.after.empty());
      if (patch.is_null()) continue;
      found.merge_patch(patch);
      CHECK(canonical(found["spec"]) == canonical(yaml(row.after)));
      CHECK(amendmentFor(found, group(row.wanted), Json()).is_null());
    }
  }
}

}  // namespace gangline::test
