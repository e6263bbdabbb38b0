// The client against a server that misbehaves on cue.

#include "kube/client.hpp"

#include <atomic>
#include <future>
#include <set>

#include "kube/scripted_api.hpp"
#include "manifest/text.hpp"
#include "support/gangline.hpp"
#include "support/web_server.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

ObjectId somePod() { return {"", "Pod", "ml", "p"}; }

}  // namespace

TEST_CASE("what is tried again, and after how long") {
  using Fault = HttpResponse::Fault;
  const auto delays = [](int status, Fault fault, bool reached, std::optional<Duration> retryAfter = {}) {
    HttpResponse response;
    response.status = status;
    response.fault = fault;
    response.retryAfter = retryAfter;
    Words all;
    while (const auto delay = backoffAfter(response, static_cast<int>(all.size()) + 1, reached)) {
      all.push_back(formatDuration(*delay));
    }
    return join(all, " ");
  };
  CHECK(delays(503, Fault::none, true) == "100ms 200ms 400ms 800ms 1s600ms");
  CHECK(delays(429, Fault::none, true, 2s) == "2s 2s 2s 2s 2s 2s 2s 2s 2s");
  CHECK(delays(503, Fault::none, true, 1h) == "1m 1m 1m 1m 1m");
  CHECK(delays(0, Fault::unreachable, true) == "100ms 200ms 400ms 800ms 1s600ms 3s200ms 5s");
  CHECK(delays(0, Fault::unreachable, false) == "");
  CHECK(delays(0, Fault::untrusted, true) == "");
  for (const int status : {400, 403, 404, 409, 422, 501}) CHECK(delays(status, Fault::none, true) == "");
}

TEST_CASE("Retry-After is obeyed, on the same connection") {
  WebReply busy = statusReply(429, "slow down");
  busy.headers["Retry-After"] = "1";
  const ScriptedApi api({busy, statusReply(500, "oops"), WebReply()});
  const Deadline earliest = deadlineIn(1s);
  CHECK(api.client().get(somePod()).has_value());
  CHECK(timeUntil(earliest) == 0s);
  CHECK(api.served() == 3);
  CHECK(api.server().connections() == 1);
}

TEST_CASE("a server that hangs times out, and a stop does not wait for it") {
  std::promise<void> end;
  const std::shared_future<void> ended = end.get_future().share();
  const std::stop_source stop;
  std::atomic<bool> stops = false;
  const WebServer server([&](const WebRequest&) {
    if (stops) stop.request_stop();
    ended.wait();
    return WebReply();
  });
  Access access;
  access.endpoint.server = server.url();
  CHECK(errorOf([&] { static_cast<void>(Client(access, 50ms).get(somePod())); }) ==
        Has{"did not answer in time; try again, or raise --request-timeout"});
  stops = true;
  CHECK(errorOf([&] { static_cast<void>(Client(access, 0s).until(stop.get_token()).get(somePod())); }) ==
        "interrupted");
  end.set_value();
}

TEST_CASE("an error never repeats the token, nor steers the terminal") {
  for (const WebReply& reply :
       {statusReply(403, "Bearer a-secret-token\x1b[2J is bad"), WebReply{400, "<p>Bearer a-secret-token"},
        WebReply{200, "<p>a-secret-token"}}) {
    const std::string error =
        errorOf([&] { static_cast<void>(ScriptedApi({reply}).client().get(somePod())); });
    CHECK(error == Has{"cannot read Pod/p"});
    CHECK(error != Has{"secret"});
    CHECK(error != Has{"\x1b"});
  }
}

TEST_CASE("a name stays one segment of the path") {
  const ScriptedApi api({WebReply()});
  const Client client = api.client();
  CHECK(client.get({"", "Pod", "a b", "../x?watch=1#"}).has_value());
  CHECK(api.server().requests().back().target == "/api/v1/namespaces/a%20b/pods/..%2Fx%3Fwatch%3D1%23");
  for (const char* metadata : {"{namespace: ml}", "{namespace: ml, name: ..}", "{name: p}"}) {
    CHECK(errorOf([&] {
            static_cast<void>(
                client.remove(yaml(std::string("{apiVersion: v1, kind: Pod, metadata: ") + metadata + "}")));
          }) == Has{"is not a valid name"});
  }
  CHECK(api.served() == 1);
}

TEST_CASE("a list goes on past an expired page") {
  const ScriptedApi api({page({"a"}, "t/1"),
                         {410, R"({"kind": "Status", "metadata": {"continue": "t2"}})"},
                         page({}, "t3"),
                         page({"b"})});
  Words seen;
  CHECK(api.client().list({"", "Pod", "ml"},
                          [&](const Json& pod) { seen.push_back(ObjectId::of(pod).display()); }) == "7");
  CHECK(join(seen) == "Pod/a, Pod/b");
  CHECK(api.server().requests().back().target.ends_with("&continue=t3"));
}

TEST_CASE("ages are by the server's clock") {
  const ScriptedApi api({{200, "{}", {{"Date", "Sun, 06 Nov 1994 08:49:37 GMT"}}}});
  const Client client = api.client();
  CHECK(client.get(somePod()).has_value());
  CHECK(std::chrono::abs(client.now() - Timestamp(784111777s)) < 1h);
}

TEST_CASE("times and durations are read as Go reads them") {
  for (const char* text :
       {"1994-11-06T08:49:37Z", "1994-11-06T09:49:37.25+01:00", "1994-11-06T03:19:37-05:30"}) {
    CHECK((parseTimestamp(text) == Timestamp(784111777s)));
  }
  for (const char* text : {"", "1994-11-06", "1994-11-06T08:49:37", "1994-11-06T08:49:37Z!"}) {
    CHECK(!parseTimestamp(text));
  }
  for (const auto& row : std::vector<std::pair<std::string, Duration>>{
           {"0", 0s}, {"500ms", 500ms}, {"1.5h", 90min}, {"1h30m10s", 5410s}}) {
    CHECK((parseDuration(row.first) == row.second));
  }
  for (const char* text : {"", "5", "s", "-1s", "1d", "1.2.3s", "1e3s", "9999999999999999999h"}) {
    CHECK(!parseDuration(text));
  }
}

}  // namespace gangline::test
