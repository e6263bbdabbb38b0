#include "gangline/quantity.hpp"

#include <stdexcept>

#include "gangline/resources.hpp"
#include "support/checks.hpp"
#include "support/needs.hpp"
#include "support/process.hpp"

namespace gangline::test {
namespace {

Quantity amount(const std::string& text) {
  const auto parsed = Quantity::parse(text);
  if (!parsed) throw std::invalid_argument("not a quantity: " + text);
  return *parsed;
}

std::string anyQuantity(Dice& dice) {
  std::string text =
      dice.pick({"", "", "", "+", "-"}) + std::to_string(dice.below(dice.oneIn(2) ? 10 : 2049));
  if (dice.oneIn(2)) text += "." + dice.pick({"", "0", "000000000"}) + std::to_string(dice.below(1000));
  return text + dice.pick({"", "n", "u", "m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti", "e3", "E-2", "e+7",
                           "e-11"});
}

ResourceList anyList(Dice& dice) {
  ResourceList list;
  for (const char* name : {"cpu", "memory", "nvidia.com/gpu"}) {
    if (dice.oneIn(2)) list.set(name, amount(anyQuantity(dice)));
  }
  return list;
}

}  // namespace

TEST_CASE("quantities are exact and print in canonical form") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"0", "0"},
      {"0.1", "100m"},
      {"1.5", "1500m"},
      {"1000m", "1"},
      {".5", "500m"},
      {"5.", "5"},
      {"+1", "1"},
      {"-1.5Gi", "-1536Mi"},
      {"1.5Gi", "1536Mi"},
      {"2048Mi", "2Gi"},
      {"0.5Ki", "512"},
      {"1000", "1k"},
      {"1024", "1024"},
      {"1e3", "1e3"},
      {"12E2", "1200"},
      {"1e-3", "1e-3"},
      {"1E", "1E"},
      {"7Ei", "7Ei"},
      {"1P", "1P"},
      {"1024Ti", "1Pi"},
      {"0.1n", "1n"},
      {"1000u", "1m"},
      {"1e-999999", "1e-9"},
      {"0e999999", "0"},
      {"9223372036854775807", "9223372036854775807"},
      {"0.100000000000000000000000000000000000000000001", "100000001n"},
  };
  for (const auto& row : rows) CHECK_MESSAGE(amount(row.first).toString() == row.second, row.first);
  CHECK(amount("0.1") + amount("0.2") == amount("0.3"));
  CHECK((amount("2Gi") * 3 + amount("512Mi")).toString() == "6656Mi");
  CHECK(amount("1001u").roundedToMilli().toString() == "2m");
}

TEST_CASE("what is not a quantity is refused") {
  for (const char* text : {"", ".", "m", "Gi", "1K", "1gi", "1GB", "1 Gi", "1.2.3", "1e", "1e1.5", "1e+-1",
                           "--1", "0x10", "1,5"}) {
    CHECK_MESSAGE(!Quantity::parse(text), std::string(text));
  }
}

TEST_CASE("overflow is refused, not capped") {
  for (const char* text : {"9223372036854775808", "8Ei", "10E", "1e19", "1e2000000000", "-8Ei"}) {
    CHECK_THROWS_AS(Quantity::parse(text), std::overflow_error);
  }
  CHECK_THROWS_AS(amount("7Ei") + amount("1Ei"), std::overflow_error);
  CHECK_THROWS_AS(amount("7Ei") * INT64_MAX, std::overflow_error);
}

TEST_CASE("property: quantities print what they hold, and add like numbers") {
  Dice dice(4);
  for (int round = 0; round < 5000; ++round) {
    const Quantity a = amount(anyQuantity(dice));
    const Quantity b = amount(anyQuantity(dice));
    REQUIRE(amount(a.toString()) == a);
    REQUIRE(a + b - b == a);
    REQUIRE(a * 3 == a + a + a);
    REQUIRE((a < b) == (a - b < Quantity()));
  }
}

TEST_CASE("property: Kubernetes reads each quantity as the same amount" * needsKubernetes()) {
  Dice dice(5);
  std::vector<std::string> texts;
  std::string hard;
  for (int i = 0; i < 2000; ++i) {
    texts.push_back(anyQuantity(dice));
    hard += (i > 0 ? ",r" : "r") + std::to_string(i) + "=" + texts.back();
  }
  const Json quota =
      yaml(outputOf({"kubectl", "create", "quota", "q", "--dry-run=client", "-o", "json", "--hard=" + hard}));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    CAPTURE(texts[i]);
    const std::string theirs = at(quota, "/spec/hard/r" + std::to_string(i));
    REQUIRE(amount(theirs) == amount(texts[i]));
    // Kubernetes echoes some spellings instead of printing them.
    if (theirs != texts[i]) REQUIRE(amount(texts[i]).toString() == theirs);
  }
}

TEST_CASE("resource lists treat a missing name as zero") {
  const ResourceList cpu = {{"cpu", amount("2")}};
  const ResourceList gpu = {{"nvidia.com/gpu", amount("1")}};
  CHECK((cpu + gpu).toString() == "cpu 2, nvidia.com/gpu 1");
  CHECK((cpu - gpu).toString() == "cpu 2, nvidia.com/gpu -1");
  CHECK((cpu - cpu).toString() == "cpu 0");
  CHECK((cpu - ResourceList()).toString() == "cpu 2");
  CHECK(largerOf(cpu, gpu + ResourceList{{"cpu", amount("1")}}).toString() == "cpu 2, nvidia.com/gpu 1");
}

TEST_CASE("property: resource algebra") {
  Dice dice(6);
  for (int round = 0; round < 2000; ++round) {
    const ResourceList a = anyList(dice);
    const ResourceList b = anyList(dice);
    const ResourceList c = anyList(dice);
    REQUIRE(a + b == b + a);
    REQUIRE((a + b) + c == a + (b + c));
    REQUIRE(a - ResourceList() == a);
    REQUIRE(a + b - b == a + b * 0);
    REQUIRE((a + b) * 3 == a * 3 + b * 3);
    REQUIRE(largerOf(a, b) == largerOf(b, a));
    for (const char* name : {"cpu", "memory", "nvidia.com/gpu"}) {
      REQUIRE((a + b).has(name) == (a.has(name) || b.has(name)));
      REQUIRE((a - b).has(name) == (a + b).has(name));
      REQUIRE((a - b).get(name) == a.get(name) - b.get(name));
    }
  }
}

}  // namespace gangline::test
