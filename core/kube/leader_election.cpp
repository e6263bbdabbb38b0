#include "kube/leader_election.hpp"

#include <array>
#include <random>
#include <unistd.h>

#include <fmt/core.h>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

using std::chrono::seconds;

/// The name is readable, and unique even where process ids repeat, as they do in containers.
std::string nameOfThisProcess() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}_{:08x}", host.data(), getpid(), std::random_device()());
}

std::string holderOf(const Json& lease) { return std::string(textAt(lease, {"spec", "holderIdentity"})); }

seconds termOf(const Json& lease) {
  return seconds(intAt(lease, {"spec", "leaseDurationSeconds"}).value_or(0));
}

/// Both processes know the server's clock, but each only to the second.
bool hasRunOut(const Json& lease, Timestamp now) {
  constexpr seconds slack(3);
  const auto renewed = parseTimestamp(textAt(lease, {"spec", "renewTime"}));
  return renewed && *renewed + termOf(lease) + slack < now;
}

Json leaseOf(const Json& owner) {
  const ObjectId id = ObjectId::of(owner);
  return {{"apiVersion", "coordination.k8s.io/v1"},
          {"kind", "Lease"},
          {"metadata",
           {{"name", id.name},
            {"namespace", id.namespaceName},
            {"ownerReferences", Json::array({referenceTo(owner)})}}}};
}

std::string_view ownerOf(const Json& lease) {
  return textAt(lease, {"metadata", "ownerReferences", "0", "uid"});
}

}  // namespace

LeaderElector::LeaderElector(const Client& client, const Json& owner, Duration term,
                             std::function<void()> onChange)
    : client_(client.until({}).singleShot(term / 3)),
      blank_(leaseOf(owner)),
      holder_(nameOfThisProcess()),
      term_(term),
      onChange_(std::move(onChange)) {}

std::optional<std::string> LeaderElector::tryToTake() {
  std::string holder = claim(client_.getLike(blank_));
  if (holder != holder_) return holder;
  hasHeld_ = true;
  renewer_ = std::jthread([this](const std::stop_token& stop) { renew(stop); });
  return std::nullopt;
}

std::string LeaderElector::claim(std::optional<Json> found) {
  const Deadline requestsUntil = deadlineIn(term_ / 3);  // The term may begin as soon as it is asked for.
  bool wasOurs = false;
  if (found) {
    found = client_.update(*found, [&](const Json& lease) {
      wasOurs = latest_ && uidOf(lease) == uidOf(*latest_) && holderOf(lease) == holder_;
      return isFree(lease) ? ourTerm(lease) : Json();
    });
  }
  if (!found) {
    wasOurs = false;
    Json lease = blank_;
    lease.merge_patch(ourTerm(blank_));
    found = client_.create(lease, [](const Json&) { return true; });
  }
  latest_ = found;
  const std::scoped_lock lock(mutex_);
  if (holderOf(*found) == holder_) requestsUntil_ = requestsUntil;
  if (!wasOurs) ++tenure_;
  return holderOf(*found);
}

bool LeaderElector::isFree(const Json& lease) {
  if (holderOf(lease).empty() || holderOf(lease) == holder_) return true;
  if (hasHeld_) return false;  // Whoever took it may have acted, even if their term is over too.
  if (ownerOf(lease) != ownerOf(blank_)) return true;
  if (const auto version = textAt(lease, {"metadata", "resourceVersion"}); version != watchedVersion_) {
    watchedVersion_ = version;
    watchedTermEnds_ = deadlineIn(termOf(lease));
  }
  return timeUntil(watchedTermEnds_) == Duration() || hasRunOut(lease, client_.now());
}

Json LeaderElector::ourTerm(const Json& lease) const {
  // The fraction makes each renewal change the Lease, which is how waiting processes see that its holder is
  // alive.
  const auto fraction = std::chrono::steady_clock::now().time_since_epoch() % seconds(1);
  const std::string now =
      formatMicroTime(client_.now(), std::chrono::floor<std::chrono::microseconds>(fraction));
  Json patch = {{"metadata", {{"ownerReferences", blank_["metadata"]["ownerReferences"]}}},
                {"spec",
                 {{"holderIdentity", holder_},
                  {"leaseDurationSeconds", std::chrono::ceil<seconds>(term_).count()},
                  {"renewTime", now}}}};
  if (holderOf(lease) != holder_) patch["spec"]["acquireTime"] = now;
  return patch;
}

void LeaderElector::renew(const std::stop_token& stop) {
  client_ = client_.until(stop);
  for (std::string holder = holder_; holder == holder_ && sleepFor(term_ / 8, stop); onChange_()) {
    std::string trouble;
    try {
      holder = claim(latest_);
    } catch (const std::exception& error) {
      trouble = error.what();
    }
    const std::scoped_lock lock(mutex_);
    trouble_ = std::move(trouble);
    if (holder != holder_) usurper_ = holder;
  }
}

std::optional<int> LeaderElector::tenure() const {
  const std::scoped_lock lock(mutex_);
  return usurper_.empty() && timeUntil(requestsUntil_) > Duration() ? std::optional(tenure_) : std::nullopt;
}

std::string LeaderElector::usurper() const {
  const std::scoped_lock lock(mutex_);
  return usurper_;
}

std::string LeaderElector::trouble() const {
  const std::scoped_lock lock(mutex_);
  return trouble_;
}

void LeaderElector::handBack() {
  renewer_ = {};
  const Client client = client_.until({});
  try {
    const auto lease = client.getLike(blank_);
    if (lease && holderOf(*lease) == holder_) {
      static_cast<void>(client.remove(*lease, {.onlyIfUnchanged = true}));
    }
  } catch (const Error&) {
    return;  // The Lease expires by itself.
  }
}

bool isLeased(const Client& client, const Json& owner) {
  const auto lease = client.getLike(leaseOf(owner));
  return lease && !holderOf(*lease).empty() && !hasRunOut(*lease, client.now());
}

}  // namespace gangline
