#include "kube/informer.hpp"

#include <future>

#include <doctest/doctest.h>

#include "kube/informer_cache.hpp"
#include "kube/scripted_api.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

std::string watchEvent(const std::string& type, const std::string& name, const std::string& version = "8",
                       const std::string& uid = "", const std::string& note = "") {
  const Json metadata = {{"name", name}, {"resourceVersion", version}, {"uid", uid}};
  return Json{{"type", type}, {"object", {{"metadata", metadata}, {"note", note}}}}.dump() + "\n";
}

/// Runs an informer until its store has only `b`, and returns its events: `+name`, `-name` or `~name`.
std::string eventsUntilOnlyB(const ScriptedApi& api, const Transform& transform = {}) {
  Words events;
  const auto note = [&](const Informer::Event& event) {
    const char* sign = event.before.is_null() ? "+" : "~";
    events.push_back(event.after.is_null() ? "-" + at(event.before, "/metadata/name")
                                           : sign + at(event.after, "/metadata/name"));
  };
  Store store;
  Informer informer(api.client(), store, {{"", "Pod", "ml"}, transform, note});
  CHECK(
      informer.runUntil(deadlineIn(1min), [&] { return store.names() == std::set<Store::Name>{{"", "b"}}; }));
  return join(events, " ");
}

}  // namespace

TEST_CASE("an informer is prompt through the watch, and right when the watch fails") {
  const ScriptedApi prompt(
      {page({"a"}), {200, watchEvent("ADDED", "b") + watchEvent("DELETED", "a") + watchEvent("ADDED", "c")}});
  CHECK(eventsUntilOnlyB(prompt) == "+a +b -a");
  CHECK(prompt.served() == 2);
  CHECK(prompt.server().requests().back().target == Has{"watch=true&resourceVersion=7"});

  const std::string denial =
      R"(pods is forbidden: User "u" cannot watch resource "pods" in API group "" in the namespace "ml")";
  for (const WebReply& broken : {WebReply{200, watchEvent("ERROR", "")}, WebReply{200, "{\"type\n"},
                                 WebReply{200, ""}, statusReply(410, "too old"), statusReply(403, denial)}) {
    CHECK(eventsUntilOnlyB(ScriptedApi({page({"a"}), broken, page({"b"})})) == "+a +b -a");
  }
}

TEST_CASE("a watch that ends normally is resumed from its last event or bookmark, with no list") {
  const ScriptedApi api({page({"a"}),
                         {200, watchEvent("ADDED", "b", "9")},
                         {200, watchEvent("BOOKMARK", "", "40")},
                         {200, watchEvent("DELETED", "a", "41")}});
  CHECK(eventsUntilOnlyB(api) == "+a +b -a");
  const std::vector<WebRequest> requests = api.server().requests();
  REQUIRE(requests.size() == 5);
  CHECK(requests[3].target == Has{"watch=true&resourceVersion=9&allowWatchBookmarks=true"});
  CHECK(requests[4].target == Has{"watch=true&resourceVersion=40&"});
}

TEST_CASE(
    "an informer tells a recreated object from the old one, and skips changes that its transform drops") {
  const ScriptedApi api(
      {page({}),
       {200, watchEvent("ADDED", "a", "8", "old") + watchEvent("MODIFIED", "a", "9", "old", "dropped") +
                 watchEvent("MODIFIED", "a", "10", "new") + watchEvent("DELETED", "a", "11", "new") +
                 watchEvent("ADDED", "b", "12")}});
  const auto withoutNote = [](Json object) {
    object.erase("note");
    return object;
  };
  CHECK(eventsUntilOnlyB(api, withoutNote) == "+a -a +a -a +b");
}

TEST_CASE("an informer cache looks for a missing kind only once in each period") {
  for (const auto& [period, discoveries] : {std::pair<Duration, std::size_t>{1h, 1}, {0s, 3}}) {
    const ScriptedApi api({page({})});
    const InformerCache cache(api.client(), MissingRights::ignored(), {{}, {}, {}, period});
    for (const char* scope : {"ml", "ml", "web"}) {
      CHECK(cache.list({"", "Event", scope}, {}) == Visibility::notServed);
    }
    CHECK(api.server().requests().size() == discoveries);
  }
}

TEST_CASE("a page that is too large is asked for in smaller ones") {
  const ScriptedApi api({{200, std::string(std::size_t{17} << 20U, ' ')}, page({"a"})});
  int seen = 0;
  api.client().list({"", "Pod", "ml"}, [&](const Json& /*pod*/) { ++seen; });
  CHECK(seen == 1);
  CHECK(api.server().requests().back().target == Has{"&limit=50&"});
}

}  // namespace gangline::test
