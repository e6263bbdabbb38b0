#include "submit/input.hpp"

#include <mutex>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/kinds.hpp"
#include "kube/api_error.hpp"
#include "manifest/tree.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/stamp.hpp"
#include "render/stream.hpp"

namespace gangline {
namespace {

/// Fills in the namespace and the name, as the API server would. Only a create with a name can be retried
/// without making a second object.
class Completer {
 public:
  Completer(const PlannerConfig& config, std::string usualNamespace)
      : config_(config), usualNamespace_(std::move(usualNamespace)) {}

  void complete(Parsed& object) {
    if (readDnsLabel(object.root()["metadata"]["namespace"]).empty()) {
      assign(object.value, {"metadata", "namespace"}, usualNamespace_);
    }
    // A manifest that was saved from a cluster still has these fields.
    for (const auto& field :
         {FieldPath{"metadata", "resourceVersion"}, FieldPath::annotation(keys::submitted),
          FieldPath::annotation(keys::attempt), FieldPath::annotation(keys::suspended)}) {
      erase(object.value, field);
    }
    const std::string stem = object.root()["metadata"]["generateName"].text();
    if (stem.empty() || !object.root()["metadata"]["name"].text().empty()) return;
    constexpr std::size_t digits = 6;
    assign(object.value, {"metadata", "name"},
           stem.substr(0, maxLabelLength - digits) + fingerprint(identityOf(object), digits));
  }

 private:
  std::string identityOf(const Parsed& object) {
    // Where the gang has a name of its own, a retry must find its pods again.
    const Kind* kind = config_.settings.kinds.readerOf(object.value);
    const bool isInNamedGang =
        kind != nullptr && kind->mayBeLoose && !sharedGangName(object.root(), config_).empty();
    const std::string& runId = config_.settings.runId;
    const std::string text = canonicalText(object.value);
    const std::scoped_lock lock(mutex_);
    return fmt::format("{}/{}/{}", runId.empty() && !isInNamedGang ? newRunId() : runId, text,
                       twins_[text]++);
  }

  const PlannerConfig& config_;
  std::string usualNamespace_;
  std::mutex mutex_;
  std::map<std::string, int> twins_;
};

}  // namespace

Origin InputGang::origin() const {
  Origin first = workload().origin();
  first.object = workloadOf(draft.gang).display();
  return first;
}

Input readInputGangs(std::vector<Source> sources, const ClientFactory& factory) {
  const PlannerConfig& config = factory.config();
  Completer completer(config, factory.usualNamespace());
  Stream stream = planStream(std::move(sources), config, factory.selector(), Purpose::launch,
                             [&](Parsed& object) { completer.complete(object); });
  const auto superseded = supersededGroups(stream.sheets);
  Input input{.gangs = {}, .others = {}, .warnings = std::move(stream.warnings)};
  for (auto& sheet : stream.sheets) {
    for (auto& item : sheet.items) {
      if (item.plan) input.gangs.push_back({std::move(*item.request), std::move(*item.plan)});
      if (item.isInGang || superseded.contains(item.madeFor)) continue;
      Parsed object{item.object.unpack(), item.origin};
      if (!factory.selector().matches(object.value)) continue;
      if (!item.madeFor.empty()) {
        throw item.origin.error(
            "is gangline's output, and cannot be launched without its workload; submit what it was rendered "
            "from");
      }
      static_cast<void>(object.root()["metadata"]["name"].requiredText());
      input.others.push_back(std::move(object));
    }
  }
  if (input.gangs.empty()) {
    throw Error({"the input has no workload to make a gang of; `kubectl create` takes other manifests"});
  }
  return input;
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
