#include "reconcile/cluster_context.hpp"

#include <atomic>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "system/parallel.hpp"

namespace gangline {

bool MissingRights::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::denied) throw;
    add(error);
    return false;
  }
}

void MissingRights::add(const ApiError& denial) {
  const std::scoped_lock lock(mutex_);
  rights_.insert(denial.missingRight());
}

std::optional<Diagnostic> MissingRights::warning(const std::string& consequence) const {
  const std::scoped_lock lock(mutex_);
  if (rights_.empty()) return std::nullopt;
  return Diagnostic{consequence + ", since you may not " + join({rights_.begin(), rights_.end()})};
}

std::vector<Resource> servedWorkloads(const ClusterContext& cluster) {
  std::vector<Resource> served;
  for (const Kind& kind : cluster.kinds().all()) {
    if (auto resource = cluster.client.findResource(kind.apiGroup, kind.name)) {
      served.push_back(std::move(*resource));
    }
  }
  return served;
}

Gathered gather(const std::vector<ObjectId>& ids, const Client& client, MissingRights& rights) {
  std::vector<std::optional<Json>> found(ids.size());
  std::atomic<bool> isComplete = true;
  forEachOnThreads(ids.size(), parallelRequests, [&](std::size_t i) {
    if (!rights.attempt([&] { found[i] = client.get(ids[i]); })) isComplete = false;
  });
  Gathered gathered{{}, isComplete};
  for (auto& object : found) {
    if (object) gathered.objects.push_back(std::move(*object));
  }
  return gathered;
}

std::string selectorOfGang(const std::string& gang) {
  return std::string(keys::gang) + "=" + asLabelValue(gang);
}

Query podsOfGang(const std::string& namespaceName, const std::string& gang, const Client& client) {
  return {client.resourceOf({{"apiVersion", "v1"}, {"kind", "Pod"}}), namespaceName, selectorOfGang(gang)};
}

void onBehalfOf(const Origin& origin, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    const auto* answer = dynamic_cast<const ApiError*>(&error);
    const bool isGeneral = answer != nullptr && (answer->httpStatus() == 0 ||
                                                 answer->reason() == ApiError::Reason::unauthenticated);
    if (isGeneral || error.cause() == Error::Cause::stopped || !error.diagnostic().file.empty()) throw;
    throw Error(origin.warning(error.what()), error.cause());
  }
}

}  // namespace gangline
