#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinds/workload.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

/// The field by which a workload's controller is told to stop its pods.
struct SuspendField {
  FieldPath path;
  Json suspended = true;
  Json running = false;     ///< Null for a count, which goes back to what it was.
  FieldPath onlyWith = {};  ///< A workload that lacks this field cannot be suspended.

  [[nodiscard]] bool isCount() const { return running.is_null(); }
};

class Kinds;

struct Kind {
  using Read = std::function<Workload(Parsed object, const Kinds& kinds)>;

  std::string apiGroup;
  std::string name;
  Read read;
  /// One that has a controller is that controller's doing, not a workload of its own.
  bool madeByControllers = false;
  /// Whether one on a cluster will never need pods again. Empty for a kind that runs until it is deleted.
  std::function<bool(const Json& object)> hasEnded = {};
  /// Why this one is not a workload after all; empty if it is.
  std::function<std::string_view(const Json& object)> whyNoWorkload = {};
  /// Several may be one gang, which `readLoosePods` then reads.
  bool mayBeLoose = false;

  /// For a kind whose replicas share their templates, and are gangs of their own: that of one live pod.
  Workload (*readReplicaOf)(Parsed object, const Json& pod) = nullptr;
  std::optional<SuspendField> suspend = {};
  /// On a cluster, each workload that it creates is a gang of its own, as a CronJob's Jobs are.
  bool makesGangs = false;
  /// Reading one may need other objects, which `Kinds::lookUp` finds.
  bool needsOthers = false;
  /// Whether its operator runs one that has ended again, after this change to it.
  bool (*runsAgain)(const Json& before, const Json& after) = nullptr;
  std::string resource = {};  ///< As RBAC names it. Empty if that is its name in lower case, with an `s`.
  std::string source = {};    ///< The file that declares it. Empty for a kind in C++.

  /// `Job.batch`.
  [[nodiscard]] std::string reference() const { return apiGroup.empty() ? name : name + "." + apiGroup; }
  [[nodiscard]] std::string_view objectionTo(const Json& object) const {
    return whyNoWorkload ? whyNoWorkload(object) : "";
  }
};

/// The shipped kinds, and those that the user declares. It is cheap to copy.
class Kinds {
 public:
  /// Returns null for an object that cannot be had.
  using Lookup = std::function<Json(const ObjectId&)>;

  /// It takes the place of one of the same name, so a config outlasts a release that ships its kind.
  void declare(Kind kind);

  [[nodiscard]] std::vector<std::reference_wrapper<const Kind>> all() const;
  [[nodiscard]] const Kind* named(std::string_view apiGroup, std::string_view name) const;

  /// The kind of an object or of an ownerReference; nullptr if it is unknown.
  [[nodiscard]] const Kind* kindOf(const Json& object) const;
  /// An object as its kind reads it; empty if its kind is unknown. Throws Error.
  [[nodiscard]] Workload read(Parsed object) const;
  [[nodiscard]] Workload readStored(const Json& object) const;

  /// The kind that reads `object`; nullptr if it is not a workload.
  [[nodiscard]] const Kind* readerOf(const Json& object) const;

  /// Why `object`, which is not a workload, may have been meant as one.
  [[nodiscard]] std::optional<std::string> whyLeftAlone(const Json& object) const;

  /// Whether a workload or pod on a cluster has run to its end, well or badly.
  [[nodiscard]] bool hasEnded(const Json& object) const;

  /// Adds a place in which to find objects, such as a TrainJob's runtime. It is asked before earlier ones.
  void addLookup(Lookup lookup) { lookups_.insert(lookups_.begin(), std::move(lookup)); }
  [[nodiscard]] Json lookUp(const ObjectId& id) const;

 private:
  [[nodiscard]] const Kind* originalOf(const Json& fork) const;

  std::vector<std::shared_ptr<const Kind>> declared_;
  std::vector<Lookup> lookups_;
};

bool podHasEnded(const Json& pod);

/// Whether a condition of one of these types is true.
bool hasCondition(const Json& object, const std::vector<std::string>& types);

/// Equal for the specs of pods that can stand in for each other on a node.
std::string shapeOf(const Json& spec);

/// Ownerless pods that share a gang's name.
Workload readLoosePods(std::vector<Parsed> pods, std::string name);

}  // namespace gangline
