// Every fault at every request of a launch.

#include <csignal>
#include <future>
#include <set>

#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

enum class Ending { whole, clean };

struct Fault {
  std::string name;
  std::function<WebReply(const Middleman::Forward&, const Process&)> strike;
  /// The exit codes that are right, and what each promises.
  std::map<int, Ending> endings = {{0, Ending::whole}};
  /// After the process is killed, `submit` or `delete`.
  std::string remedy = {};
};

std::vector<Fault> everyFault() {
  using Forward = Middleman::Forward;
  const auto before = [](const WebReply& reply) {
    return [=](const Forward&, const Process&) { return reply; };
  };
  const auto after = [](const WebReply& reply) {
    return [=](const Forward& forward, const Process&) {
      forward();
      return reply;
    };
  };
  const auto signalling = [](int signal) {
    return [=](const Forward& forward, const Process& process) {
      process.signal(signal);
      return forward();
    };
  };
  return {
      {"refusal", before(statusReply(403, "a policy says no")), {{0, Ending::whole}, {1, Ending::clean}}},
      {"500", before(statusReply(500, "etcd is unwell"))},
      {"500 after the write", after(statusReply(500, "etcd timed out"))},
      {"429", before(statusReply(429, "slow down"))},
      {"dropped connection", before({0})},
      {"lost answer", after({0})},
      {"Ctrl-C", signalling(SIGINT), {{0, Ending::whole}, {128 + SIGINT, Ending::clean}}},
      {"kill -9, then submit", signalling(SIGKILL), {{128 + SIGKILL, Ending::whole}}, "submit"},
      {"kill -9, then delete", signalling(SIGKILL), {{128 + SIGKILL, Ending::clean}}, "delete"},
  };
}

struct Subject {
  std::function<std::string(const std::string& name)> manifest;
  std::string kindsWhenWhole;
  std::string ownerKind;
};

/// Volcano, and a step that adds an object after the pods.
Words flagsFor(const std::string& gang) {
  return under("volcano") +
         Words{
             "--plugin-dir",
             buildPath("tests/fixtures"),
             "--step",
             "scripted",
             "--set",
             R"(plugins.scripted.answer={"after": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": ")" +
                 gang + "\"}}]}"};
}

/// Empty if the launch has fewer requests than that.
std::optional<Outcome> launchWithFault(const Sandbox& box, const std::string& gang, const std::string& input,
                                       const Fault& fault, int position) {
  std::atomic<int> requests = 0;
  std::promise<const Process*> started;
  const std::shared_future<const Process*> victim = started.get_future().share();
  std::optional<Process> process;
  const Middleman middleman([&](const WebRequest&, const Middleman::Forward& forward) {
    return ++requests == position ? fault.strike(forward, *victim.get()) : forward();
  });
  process.emplace(box.command("submit", flagsFor(gang) + middleman.flags()), box.placed(input));
  started.set_value(&*process);
  const Outcome outcome = process->wait();
  return requests >= position ? std::optional(outcome) : std::nullopt;
}

void checkWhole(const Json& objects, const Subject& subject) {
  CHECK(kindsOf(objects) == subject.kindsWhenWhole);
  std::set<std::string> groups;
  std::set<std::string> owners;
  for (const Json& object : objects) {
    groups.insert(at(object, labelAt("gangline.dev/group")));
    if (object["kind"] == subject.ownerKind && !object["metadata"].contains("ownerReferences")) {
      owners.insert(at(object, "/metadata/uid"));
    }
    CHECK(at(object, "/data/state") != "launching");
  }
  CHECK(groups.size() == 1);
  for (const Json& object : objects) {
    if (owners.contains(at(object, "/metadata/uid"))) continue;
    std::set<std::string> itsOwners;
    for (const Json& owner : object["metadata"].value("ownerReferences", Json())) {
      itsOwners.insert(at(owner, "/uid"));
    }
    CHECK(!itsOwners.empty());
    CHECK(itsOwners == owners);
  }
}

void tryAtEachRequest(const Subject& subject, const Fault& fault) {
  INFO(fault.name);
  const Sandbox box;
  std::map<std::string, Ending> expected;
  for (int position = 1;; ++position) {
    const std::string gang = "at-" + std::to_string(position);
    const std::string input = subject.manifest(gang);
    const auto outcome = launchWithFault(box, gang, input, fault, position);
    if (!outcome) break;
    REQUIRE_MESSAGE(fault.endings.contains(outcome->status), gang, ": exit ", outcome->status, ": ",
                    outcome->err);
    if (fault.remedy == "submit") box.submit(input, flagsFor(gang));
    if (fault.remedy == "delete") box.succeed("delete", {gang, "--ignore-not-found"});
    expected[gang] = fault.endings.at(outcome->status);
  }
  CHECK(expected.size() > 10);

  std::map<std::string, Json> byGang;
  for (const Json& object : box.gangObjects()) {
    byGang[at(object, labelAt("gangline.dev/gang"))].push_back(object);
  }
  CHECK(!byGang.contains("(absent)"));
  for (const auto& entry : expected) {
    INFO(entry.first);
    if (entry.second == Ending::clean) CHECK(kindsOf(byGang[entry.first]) == "");
    if (entry.second == Ending::whole) checkWhole(byGang[entry.first], subject);
  }
}

void tryEveryFault(const Subject& subject) {
  for (const Fault& fault : everyFault()) tryAtEachRequest(subject, fault);
}

}  // namespace

TEST_CASE("faults: a Job ends whole or clean" * needsKubernetes()) {
  tryEveryFault({[](const std::string& name) { return Manifest{.spec = "suspend: true", .name = name}; },
                 "ConfigMap Job PodGroup", "Job"});
}

TEST_CASE("faults: loose pods end whole or clean" * needsKubernetes()) {
  tryEveryFault(
      {[](const std::string& name) { return loosePods(2, name); }, "ConfigMap Pod Pod PodGroup", "Pod"});
}

TEST_CASE("faults: an Application ends whole or clean" * needsKubernetes()) {
  const auto manifest = [](const std::string& name) {
    std::string text = application({"name: r, replicas: 2"});
    return text.replace(text.find("name: w"), 7, "name: " + name);
  };
  tryEveryFault({manifest, "ConfigMap ConfigMap Pod Pod PodGroup Service", "ConfigMap"});
}

TEST_CASE("faults: a lost answer is no failure even when the create filled the quota" * needsKubernetes()) {
  const Sandbox box;
  box.limit("pods: 1");
  std::atomic<int> creates = 0;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    const WebReply reply = forward();
    const bool isPodCreate = request.target == Has{"/pods?fieldManager"} && request.target != Has{"dryRun"};
    return isPodCreate && ++creates == 1 ? WebReply{0} : reply;
  });
  box.submit(Manifest{"Pod"}, under("volcano") + middleman.flags());
  CHECK(creates == 2);
  CHECK(box.contents() == "Pod PodGroup");
}

TEST_CASE("faults: a rollback goes on when reads fail" * needsKubernetes()) {
  const Sandbox box;
  std::atomic<bool> hasRefused = false;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.target == Has{"/jobs?"}) hasRefused = true;
    return hasRefused && request.method != "DELETE" ? statusReply(403, "a policy says no") : forward();
  });
  CHECK(box.attempt("submit", under("volcano") + middleman.flags(), Manifest{}).out ==
        Has{"deleted (rolled back)"});
  CHECK(box.contents() == "");
}

TEST_CASE("faults: when the rollback fails too, it says what clears the rest" * needsKubernetes()) {
  const Sandbox box;
  const Middleman middleman([](const WebRequest& request, const Middleman::Forward& forward) {
    return request.method == "DELETE" || request.target == Has{"/jobs?"}
               ? statusReply(403, "a policy says no")
               : forward();
  });
  const Outcome outcome = box.attempt("submit", under("volcano") + middleman.flags(), Manifest{});
  CHECK(outcome.err == Has{"`gangline delete Job/w -n " + box.name() + "` clears"});
  CHECK(box.contents() == "PodGroup");

  // The leftover would hold capacity against the corrected manifest.
  CHECK(box.submit(Manifest{.spec = "parallelism: 2"}).out == Has{"deleted (left by an earlier attempt)"});
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") == "2");
}

}  // namespace gangline::test
