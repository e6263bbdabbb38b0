#include "kube/store.hpp"

#include <doctest/doctest.h>

#include "manifest/text.hpp"
#include "support/dice.hpp"
#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("a store's index follows its objects") {
  Store store([](const Json& object) { return Words{at(object, "/team")}; });
  const auto namesIn = [&](const std::string& namespaceName, const std::string& team) {
    Words names;
    store.list({.apiGroup = "", .kind = "", .namespaceName = namespaceName, .indexKey = team},
               [&](const Json& object) { names.push_back(at(object, "/name")); });
    std::ranges::sort(names);
    return join(names);
  };
  for (const char* name : {"a", "b", "c"}) store.put({"ml", name}, {{"name", name}, {"team", "red"}});
  store.put({"web", "a"}, {{"name", "other"}, {"team", "red"}});
  CHECK(at(store.put({"ml", "b"}, {{"name", "b"}, {"team", "blue"}}), "/team") == "red");
  store.put({"ml", "c"}, nullptr);
  CHECK(namesIn("ml", "red") == "a");
  CHECK(namesIn("ml", "blue") == "b");
  CHECK(namesIn("ml", "") == "a, b");
  CHECK(store.size() == 3);
}

TEST_CASE("a compressor gives every text back, whichever came first") {
  Dice dice(1);
  std::string noise(100'000, '\0');
  std::ranges::generate(noise, [&] { return static_cast<char>(dice.below(256)); });
  const Words texts = {"", "a", std::string(1'000'000, 'a'), noise, noise.substr(0, 1000) + "b"};
  for (const std::string& first : texts) {
    Compressor compressor;
    std::vector<Compressor::Block> blocks = {compressor.compress(first)};
    for (const std::string& text : texts) blocks.push_back(compressor.compress(text));
    for (std::size_t i = 0; i < texts.size(); ++i) CHECK((compressor.decompress(blocks[i + 1]) == texts[i]));
  }

  // Noise has nothing to repeat, so only the dictionary can make it smaller.
  Compressor compressor;
  CHECK(compressor.compress(noise.substr(0, 1000)).textSize == 1000);
  CHECK(compressor.compress(texts.back()).bytes.size() < 50);
}

}  // namespace gangline::test
