#include "pool/account.hpp"

#include <array>
#include <climits>

#include <fmt/core.h>

#include "launch/application_record.hpp"
#include "loader/protocol.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

constexpr std::string_view countPrefix = "replicas.";
constexpr std::string_view sizePrefix = "size.";
constexpr const char* ledgerKey = "pool";
constexpr const char* termsKey = "scaling";
constexpr std::array resultNames = {"", "succeeded", "failed"};

/// Gives `read` the JSON under one key of the record.
void readEntry(const Json& record, const std::string& key, const std::function<void(const Field&)>& read) {
  const Origin origin;
  try {
    const Json value = readJson(textAt(record, {"data", key}));
    if (value.is_null()) throw std::runtime_error("it has no value");
    read(Field(value, origin));
  } catch (const std::runtime_error& error) {
    throw Error({fmt::format("{} has a damaged key {} ({}); correct it, or delete the Application",
                             ObjectId::of(record).display(), key, error.what())},
                Error::Cause::cluster);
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

Ledger readLedger(const Field& field) {
  Ledger ledger{.attempt = numberIn(field["attempt"]),
                .group = {numberIn(field["generation"]), readCountsByRole(field["minimum"]),
                          readIndices(field["seats"])},
                .finished = readIndices(field["finished"]),
                .failures = numberIn(field["failures"]),
                .peak = numberIn(field["peak"], limits::replicas)};
  const std::string result = field["result"].choice({resultNames.begin(), resultNames.end()});
  ledger.result = static_cast<Ledger::Result>(std::ranges::find(resultNames, result) - resultNames.begin());
  return ledger;
}

Json jsonOf(const Ledger& ledger) {
  return {{"attempt", ledger.attempt},
          {"generation", ledger.group.generation},
          {"minimum", ledger.group.minimum},
          {"seats", ledger.group.seats},
          {"finished", ledger.finished},
          {"failures", ledger.failures},
          {"peak", ledger.peak},
          {"result", resultNames.at(static_cast<std::size_t>(ledger.result))}};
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

Account readAccount(const Json& record) {
  Account account;
  const Origin origin;
  for (const auto& entry : Field(record, origin)["data"].members()) {
    const std::string& key = entry.key();
    if (key.starts_with(countPrefix)) {
      readEntry(record, key, [&](const Field& count) {
        account.counts[key.substr(countPrefix.size())] = numberIn(count);
      });
    } else if (key.starts_with(sizePrefix)) {
      readEntry(record, key, [&](const Field& size) {
        account.sizes[key.substr(sizePrefix.size())] = readWorkerSize(size);
      });
    } else if (key == ledgerKey) {
      readEntry(record, key, [&](const Field& ledger) { account.ledger = readLedger(ledger); });
    }
  }
  return account;
}

Json patchForAccount(const Account& changes) {
  Json data = Json::object();
  for (const auto& [role, count] : changes.counts) {
    data[std::string(countPrefix) + role] = std::to_string(count);
  }
  for (const auto& [name, size] : changes.sizes) {
    data[std::string(sizePrefix) + name] =
        Json{{"role", size.role}, {"requests", toJson(size.requests)}}.dump();
  }
  if (changes.ledger) {
    data["state"] = pooledState;
    data[ledgerKey] = jsonOf(*changes.ledger).dump();
  }
  return {{"data", data}};
}

Terms recordedTerms(const Json& record) {
  Terms terms;
  readEntry(record, "manifest", [&](const Field& manifest) { terms = readTerms(manifest); });
  terms.resizing.guarantee = {};
  if (find(record, {"data", termsKey}) == nullptr) return terms;
  readEntry(record, termsKey, [&](const Field& field) {
    terms.resizing.whyNoShrink = field["whyNoShrink"].text();
    terms.resizing.guarantee = readGuarantee(field["growth"]);
    for (auto& role : terms.roles) {
      role.minAvailable = field["minAvailable"][role.name].count(0, role.initial);
    }
  });
  return terms;
}

void recordTerms(Json& patch, const Terms& terms) {
  const Guarantee& growth = terms.resizing.guarantee;
  Json fields = {{"growth", {{"level", nameOf(growth.level)}, {"reason", growth.reason}}},
                 {"whyNoShrink", terms.resizing.whyNoShrink}};
  for (const auto& role : terms.roles) {
    if (role.minAvailable) fields["minAvailable"][role.name] = *role.minAvailable;
  }
  patch["data"][termsKey] = fields.dump();
}

}  // namespace gangline
