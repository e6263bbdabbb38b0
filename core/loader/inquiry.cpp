#include "loader/inquiry.hpp"

#include <array>
#include <set>

#include <fmt/core.h>

#include "kinds/workload.hpp"
#include "loader/protocol.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// The `cluster` of a request. Each fact repeats its question, by which the plugin finds it.
class Dossier {
 public:
  Dossier(const Informant& informant, std::string namespaceName, std::string plugin)
      : informant_(informant), namespaceName_(std::move(namespaceName)), plugin_(std::move(plugin)) {}

  [[nodiscard]] const Json& facts() const { return facts_; }

  /// Notes the new questions of an answer. False if there are none.
  bool hear(const Field& answer) {
    for (const Field& entry : answer["needs"].elements()) noteReference("objects", entry, informant_.find);
    for (const Field& entry : answer["needsEvents"].elements()) {
      noteReference("events", entry, informant_.events);
    }
    for (const Field& entry : answer["needsSearches"].elements()) {
      const bool isEverywhere = entry["everywhere"].boolean().value_or(false);
      const Search search{entry["apiGroup"].text(), entry["kind"].requiredText(),
                          isEverywhere ? "" : namespaceName_, entry["label"].text(), entry["value"].text()};
      note({"searches", "-"}, entry.json(),
           [this, search] { return informant_.search ? informant_.search(search) : Fact(); });
    }
    if (answer["needsDryRun"].boolean().value_or(false)) {
      note({"dryRun"}, Json::object(), [this] { return informant_.dryRun ? informant_.dryRun() : Fact(); });
    }
    return !open_.empty();
  }

  void findOut() {
    constexpr std::size_t mostFacts = 100;
    constexpr std::array stateNames = {"unknown", "missing", "found"};
    if (asked_.size() > mostFacts) {
      throw Error({fmt::format("plugin {} asks for more than {} objects", plugin_, mostFacts)},
                  Error::Cause::plugin);
    }
    for (auto& [place, question, answer] : std::exchange(open_, {})) {
      Fact fact = answer();
      member(question, "state") = stateNames.at(static_cast<std::size_t>(fact.state));
      member(question, "object") = std::move(fact.object);
      assign(facts_, place, std::move(question));
    }
  }

 private:
  struct Question {
    FieldPath place;
    Json text;
    std::function<Fact()> answer;
  };

  void noteReference(const char* list, const Field& entry,
                     const std::function<Fact(const ObjectId&)>& source) {
    const std::string other = readDnsLabel(entry["namespace"]);
    const ObjectId id = readReference(entry, other.empty() ? namespaceName_ : other);
    Json question = {{"apiGroup", id.apiGroup}, {"kind", id.kind}, {"name", id.name}};
    if (!other.empty()) question["namespace"] = other;
    note({list, "-"}, std::move(question), [&source, id] { return source ? source(id) : Fact(); });
  }

  void note(FieldPath place, Json text, std::function<Fact()> answer) {
    if (!asked_.insert(place.display() + canonicalText(text)).second) return;
    open_.push_back({std::move(place), std::move(text), std::move(answer)});
  }

  const Informant& informant_;
  std::string namespaceName_;
  std::string plugin_;
  Json facts_ = {{"objects", Json::array()}, {"searches", Json::array()}, {"events", Json::array()}};
  std::set<std::string> asked_;
  std::vector<Question> open_;
};

}  // namespace

void inquire(const Step& step, const char* operation, const Gang& gang, Json request,
             const Informant& informant, const std::function<void(const Field&)>& read) {
  Dossier dossier(informant, gang.namespaceName, step.name);
  for (bool wantsMore = true; wantsMore; dossier.findOut()) {
    request["cluster"] = dossier.facts();
    try {
      step.consult(operation, gang, request, [&](const Field& answer) {
        wantsMore = dossier.hear(answer);
        if (!wantsMore) read(answer);
      });
    } catch (const Error& error) {
      // What a plugin refuses here is the state of the cluster.
      throw Error(error.diagnostic(),
                  error.cause() == Error::Cause::input ? Error::Cause::cluster : error.cause());
    }
  }
}

Guarantee Remarks::settle(Guarantee planned) {
  if (whyNoGang.empty()) return planned;
  warnings.push_back("not a gang: " + whyNoGang);
  return {Guarantee::Level::none, whyNoGang};
}

void inspect(const Step& step, const Gang& gang, const Informant& informant, Remarks& remarks) {
  inquire(step, "inspect", gang, Json::object(), informant, [&](const Field& answer) {
    for (const auto& warning : answer["warnings"].texts()) {
      remarks.warnings.push_back(step.name + ": " + warning);
    }
    if (std::string reason = answer["notAGang"].text(); !reason.empty()) {
      remarks.whyNoGang = std::move(reason);
    }
  });
}

}  // namespace gangline
