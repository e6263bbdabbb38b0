#include "submit/gang_names.hpp"

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/kinds.hpp"
#include "manifest/objects.hpp"
#include "manifest/text.hpp"
#include "pipeline/intake.hpp"
#include "pipeline/record.hpp"

namespace gangline {
namespace {

std::optional<ObjectId> gangOfObject(const Parsed& object, const std::string& usualNamespace,
                                     const PlannerConfig& config) {
  ObjectId id = ObjectId::of(object.value);
  if (readDnsLabel(object.root()["metadata"]["namespace"]).empty()) id.namespaceName = usualNamespace;
  if (const auto record = readRecord(object.root()); record && !record->createdBy.empty()) {
    return ObjectId::fromReference(record->workload, id.namespaceName);
  }
  const Kind* kind = config.settings.kinds.readerOf(object.value);
  if (kind == nullptr || isToBeLeftAlone(object.root())) return std::nullopt;
  if (std::string shared = kind->mayBeLoose ? sharedGangName(object.root(), config) : ""; !shared.empty()) {
    id.name = std::move(shared);
  }
  if (id.name.empty()) {
    throw object.origin.error("has only a generateName; give the name that it got instead");
  }
  return id;
}

bool isNameOf(const Kind& kind, const std::string& word) {
  return word == lowerCase(kind.name) || word == lowerCase(kind.name) + "s";
}

}  // namespace

ObjectId readGangName(const std::string& text, const std::string& namespaceName, const Kinds& kinds) {
  ObjectId id = ObjectId::fromReference(text, namespaceName);
  if (id.name.empty() || (!isDnsSubdomain(id.name) && !isLabelValue(id.name))) {
    throw Error({fmt::format("{} is not the name of a gang; write NAME or KIND/NAME", inQuotes(text))});
  }
  if (id.kind.empty()) return id;
  std::vector<std::string> names;
  const std::string given = lowerCase(id.kind);
  std::vector<ObjectId> matches;
  for (const Kind& kind : kinds.all()) {
    names.push_back(lowerCase(kind.name));
    if (isNameOf(kind, given) && (id.apiGroup.empty() || id.apiGroup == kind.apiGroup)) {
      matches.push_back({kind.apiGroup, kind.name, namespaceName, id.name});
    }
  }
  // Two API groups have a Job, and two a SparkApplication. The one with a gang of this name is meant.
  if (matches.size() > 1) matches.front().apiGroup.clear();
  if (!matches.empty()) return matches.front();
  throw Error({fmt::format("{} is not a kind of workload; {}", inQuotes(id.kind), suggest(given, names))});
}

std::vector<ObjectId> readGangNames(const std::vector<std::string>& texts, const std::string& namespaceName,
                                    const Kinds& kinds) {
  const auto isFirstWord = [&](const Kind& kind) { return isNameOf(kind, lowerCase(texts.front())); };
  // kubectl would read the first word as the kind of the names after it.
  if (texts.size() > 1 && std::ranges::any_of(kinds.all(), isFirstWord)) {
    throw Error({fmt::format("{0} is a kind; write {0}/{1}, or KIND/{0} for a gang of that name", texts[0],
                             texts[1])});
  }
  std::vector<ObjectId> gangs;
  gangs.reserve(texts.size());
  for (const auto& text : texts) gangs.push_back(readGangName(text, namespaceName, kinds));
  return gangs;
}

std::vector<ObjectId> gangsDescribedBy(std::vector<Source> sources, const ClientFactory& factory,
                                       const std::function<void(const Parsed&)>& onOther) {
  const std::string usualNamespace = factory.usualNamespace();
  std::vector<ObjectId> gangs;
  std::set<ObjectId> seen;
  const auto consider = [&](const Parsed& object) {
    const auto gang = gangOfObject(object, usualNamespace, factory.config());
    if (!gang && onOther) onOther(object);
    if (gang && seen.insert(*gang).second) gangs.push_back(*gang);
  };
  for (auto& source : sources) {
    for (const auto& document : splitDocuments(std::move(source))) {
      for (const auto& object : readObjects(document)) {
        if (factory.selector().matches(object.value)) consider(object);
      }
    }
  }
  if (gangs.empty()) throw Error({"the input has no workload; kubectl takes other manifests"});
  return gangs;
}

}  // namespace gangline
