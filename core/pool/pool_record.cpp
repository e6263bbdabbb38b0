#include "pool/pool_record.hpp"

#include <array>
#include <climits>

#include <fmt/core.h>

#include "kube/api_error.hpp"
#include "loader/protocol.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "reconcile/application_record.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

constexpr std::string_view countPrefix = "replicas.";
constexpr std::string_view sizePrefix = "size.";
constexpr const char* statusKey = "pool";
constexpr const char* boundsKey = "scaling";
constexpr std::array resultNames = {"", "succeeded", "failed"};

/// Passes the JSON under one key of the record to `read`, and names the key in any error.
void readEntry(const Json& record, const std::string& key, const std::function<void(const Field&)>& read) {
  const Origin origin;
  try {
    const Json value = readJson(textAt(record, {"data", key}));
    if (value.is_null()) throw std::runtime_error("it has no value");
    read(Field(value, origin));
  } catch (const std::runtime_error& error) {
    throw ClusterError(fmt::format("{} has a damaged key {} ({}); correct it, or delete the Application",
                                   ObjectId::of(record).display(), key, error.what()));
  }
}

int numberIn(const Field& field, int most = INT_MAX - 1) { return field.count(0, most).value_or(0); }

Counts readCountsByRole(const Field& field) {
  Counts counts;
  for (const auto& role : field.members()) counts[role.key()] = numberIn(role, limits::applicationPods);
  return counts;
}

Indices readIndices(const Field& field) {
  Indices indices;
  for (const auto& role : field.members()) {
    for (const auto& index : role.elements()) indices[role.key()].insert(numberIn(index));
  }
  return indices;
}

PoolStatus readPoolStatus(const Field& field) {
  PoolStatus status{.attempt = numberIn(field["attempt"]),
                    .group = {numberIn(field["generation"]), readCountsByRole(field["minimum"]),
                              readIndices(field["seats"])},
                    .finished = readIndices(field["finished"]),
                    .failures = numberIn(field["failures"]),
                    .peak = numberIn(field["peak"], limits::replicas)};
  const std::string result = field["result"].choice({resultNames.begin(), resultNames.end()});
  status.result =
      static_cast<PoolStatus::Result>(std::ranges::find(resultNames, result) - resultNames.begin());
  return status;
}

Json jsonOf(const PoolStatus& status) {
  return {{"attempt", status.attempt},
          {"generation", status.group.generation},
          {"minimum", status.group.minimum},
          {"seats", status.group.seats},
          {"finished", status.finished},
          {"failures", status.failures},
          {"peak", status.peak},
          {"result", resultNames.at(static_cast<std::size_t>(status.result))}};
}

WorkerSize readWorkerSize(const Field& field) {
  WorkerSize size{field["role"].requiredText(), {}};
  for (const auto& amount : field["requests"].members()) {
    const auto quantity = Quantity::parse(amount.text());
    if (!quantity) amount.fail("must be a quantity");
    size.requests.set(amount.key(), *quantity);
  }
  return size;
}

}  // namespace

PoolRecord readPoolRecord(const Json& record) {
  PoolRecord stored;
  const Origin origin;
  for (const auto& entry : Field(record, origin)["data"].members()) {
    const std::string& key = entry.key();
    if (key.starts_with(countPrefix)) {
      readEntry(record, key,
                [&](const Field& count) { stored.counts[key.substr(countPrefix.size())] = numberIn(count); });
    } else if (key.starts_with(sizePrefix)) {
      readEntry(record, key, [&](const Field& size) {
        stored.sizes[key.substr(sizePrefix.size())] = readWorkerSize(size);
      });
    } else if (key == statusKey) {
      readEntry(record, key, [&](const Field& status) { stored.status = readPoolStatus(status); });
    }
  }
  return stored;
}

Json patchForRecord(const PoolRecord& changes) {
  Json data = Json::object();
  for (const auto& [role, count] : changes.counts) {
    data[std::string(countPrefix) + role] = std::to_string(count);
  }
  for (const auto& [name, size] : changes.sizes) {
    data[std::string(sizePrefix) + name] =
        Json{{"role", size.role}, {"requests", toJson(size.requests)}}.dump();
  }
  if (changes.status) {
    data["state"] = pooledState;
    data[statusKey] = jsonOf(*changes.status).dump();
  }
  return {{"data", data}};
}

ScaleBounds recordedBounds(const Json& record) {
  ScaleBounds bounds;
  readEntry(record, "manifest", [&](const Field& manifest) { bounds = readScaleBounds(manifest); });
  bounds.resizing.guarantee = {};
  if (find(record, {"data", boundsKey}) == nullptr) return bounds;
  readEntry(record, boundsKey, [&](const Field& field) {
    bounds.resizing.whyNoShrink = field["whyNoShrink"].text();
    bounds.resizing.guarantee = readGuarantee(field["growth"]);
    for (auto& role : bounds.roles) {
      role.minAvailable = field["minAvailable"][role.name].count(0, role.initial);
    }
  });
  return bounds;
}

void recordBounds(Json& patch, const ScaleBounds& bounds) {
  const Guarantee& growth = bounds.resizing.guarantee;
  Json fields = {{"growth", {{"level", nameOf(growth.level)}, {"reason", growth.reason}}},
                 {"whyNoShrink", bounds.resizing.whyNoShrink}};
  for (const auto& role : bounds.roles) {
    if (role.minAvailable) fields["minAvailable"][role.name] = *role.minAvailable;
  }
  patch["data"][boundsKey] = fields.dump();
}

}  // namespace gangline
