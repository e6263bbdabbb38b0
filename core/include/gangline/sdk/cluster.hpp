#pragma once

// The cluster as a plugin sees it. The plugin names what it wants, and gangline does the I/O.

#include <string>
#include <utility>

#include "gangline/sdk/gang.hpp"

namespace gangline::sdk {

/// An object in the gang's namespace, or a cluster-scoped object.
struct Reference {
  std::string apiGroup;
  std::string kind;
  std::string name;
  std::string namespaceName = {};  ///< Only to find an object in another namespace.

  [[nodiscard]] Json toJson() const {
    Json reference = {{"apiGroup", apiGroup}, {"kind", kind}, {"name", name}};
    if (!namespaceName.empty()) reference["namespace"] = namespaceName;
    return reference;
  }
};

struct Lookup {
  enum class State {
    unknown,  ///< Not fetched yet, not allowed, or of a kind that is not served. Conclude nothing.
    missing,
    found,
  };

  State state = State::unknown;
  Json object = {};  ///< Null unless found. It is in the version that the cluster prefers.

  [[nodiscard]] bool isMissing() const { return state == State::missing; }
};

/// Each lookup returns `unknown` the first time. gangline then fetches the object, and calls the plugin's
/// method again, when the same lookup returns the result.
class Cluster {
 public:
  Cluster(Json facts, Json& answer) : facts_(std::move(facts)), answer_(&answer) {}

  [[nodiscard]] Lookup find(const Reference& wanted) const {
    return ask("objects", "needs", wanted.toJson());
  }

  /// The objects of a kind in the gang's namespace that have that label.
  [[nodiscard]] Lookup search(const std::string& apiGroup, const std::string& kind, const std::string& label,
                              const std::string& value) const {
    return ask(
        "searches", "needsSearches",
        {{"apiGroup", apiGroup}, {"kind", kind}, {"label", label}, {"value", value}, {"everywhere", false}});
  }

  /// The objects of a kind in all namespaces. With a label, only those that have it.
  [[nodiscard]] Lookup all(const std::string& apiGroup, const std::string& kind,
                           const std::string& label = "", const std::string& value = "") const {
    return ask(
        "searches", "needsSearches",
        {{"apiGroup", apiGroup}, {"kind", kind}, {"label", label}, {"value", value}, {"everywhere", true}});
  }

  /// The workload object, or the first of its separate pods, as the cluster's webhooks would leave it.
  [[nodiscard]] Lookup dryRun() const {
    if (facts_.contains("dryRun")) return lookupOf(facts_["dryRun"]);
    (*answer_)["needsDryRun"] = true;
    return {};
  }

  /// Call this if the pods would start on this cluster, but not as a gang. gangline warns, and the guarantee
  /// becomes `none`.
  void voidGuarantee(std::string reason) const { (*answer_)["notAGang"] = std::move(reason); }

 protected:
  /// Returns the entry of `facts` that has all the fields of `question`. If there is none, adds `question` to
  /// the answer's list `questions`, for gangline to fetch.
  [[nodiscard]] Lookup ask(const char* facts, const char* questions, const Json& question) const {
    for (const Json& fact : valueAt(facts_, Path() / facts)) {
      bool answersIt = true;
      for (const auto& field : question.items()) {
        answersIt = answersIt && fact.value(field.key(), Json()) == field.value();
      }
      if (answersIt) return lookupOf(fact);
    }
    (*answer_)[questions].push_back(question);
    return {};
  }

 private:
  static Lookup lookupOf(const Json& fact) {
    if (fact.at("state") == "found") return {Lookup::State::found, fact.at("object")};
    return {fact.at("state") == "missing" ? Lookup::State::missing : Lookup::State::unknown};
  }

  Json facts_;
  Json* answer_;
};

}  // namespace gangline::sdk
