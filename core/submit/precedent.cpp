#include "submit/precedent.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "kinds/kinds.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

using Standing = Sighting::Standing;

/// One list for each kind in the plan that gangline may have labelled.
std::vector<Query> queriesFor(const Plan& plan, const Client& client) {
  std::map<std::pair<std::string, std::string>, Query> queries;
  const std::string selector = selectorOfGang(plan.gang.name);
  const auto add = [&](const Json& object) {
    const ObjectId id = ObjectId::of(object);
    // The checks have more to say about a kind that is not served.
    if (const auto resource = client.findResource(id.apiGroup, id.kind)) {
      queries.try_emplace({resource->display(), id.namespaceName},
                          Query{*resource, id.namespaceName, selector});
    }
  };
  std::ranges::for_each(plan.before, add);
  std::ranges::for_each(plan.after, add);
  if (plan.gang.separatePods && !plan.workload.empty()) add(plan.workload.front());
  std::vector<Query> list;
  list.reserve(queries.size());
  for (auto& [key, query] : queries) list.push_back(std::move(query));
  return list;
}

Findings lookOnce(const InputGang& gang, const Client& client, MissingRights& rights) {
  const Plan& plan = gang.draft;
  const bool isApplication = gang.workload().createsPods;
  std::set<ObjectId> names;
  if (isApplication) {
    names.insert(applicationRecordId(plan.gang.namespaceName, plan.gang.name));
  } else {
    for (const auto& object : plan.workload) names.insert(ObjectId::of(object));
  }

  Findings findings;
  const std::string reference = workloadOf(plan.gang).reference();
  const auto sort = [&](Json object) {
    const auto record = legibleRecordOf(object);
    if (record && record->workload == reference && !isApplicationRecord(object)) {
      findings.added.push_back(std::move(object));
    } else if (!isApplication && isPod(object) && !hasController(object) &&
               (!record || record->createdBy.empty())) {
      names.erase(ObjectId::of(object));
      findings.namesakes.push_back(std::move(object));
    }
  };
  for (const auto& query : queriesFor(plan, client)) {
    if (!rights.attempt([&] { client.list(query, sort); })) findings.isComplete = false;
  }

  // Owners are read last, so that none can seem gone that was created meanwhile.
  Gathered owners = gather({names.begin(), names.end()}, client, rights);
  std::ranges::move(owners.objects, std::back_inserter(findings.namesakes));
  findings.isComplete = findings.isComplete && owners.isComplete;
  return findings;
}

bool isLaunchedRecord(const Json& object) {
  const auto state = applicationStateOf(object);
  return state && state->isLaunched;
}

[[noreturn]] void failTaken(const Gang& gang, const std::string& how, bool isGanglines) {
  const std::string remedy =
      isGanglines ? fmt::format("remove it with `{}`", deleteCommandFor(gang)) : "delete it";
  throw Error({fmt::format("{}; {}, or choose another name", how, remedy)}, Error::Cause::cluster);
}

/// The run to which the namesake belongs.
std::string runOfNamesake(const Json& namesake, const Stamp& asked, const Gang& gang) {
  const bool isItself = ObjectId::of(namesake) == workloadOf(gang) || isApplicationRecord(namesake);
  const std::string exists = (isItself ? "" : ObjectId::of(namesake).display() + " ") + "already exists";
  const auto stamp = readStamp(namesake);
  const bool isStamped = find(namesake, FieldPath::annotation(keys::submitted)) != nullptr;
  if (isStamped && (!stamp || (isApplicationRecord(namesake) && !readApplicationState(namesake)))) {
    failTaken(gang, exists + " in a format that this gangline cannot read; upgrade gangline", false);
  }
  if (!stamp) failTaken(gang, exists + ", and `gangline submit` did not create it", hasRecord(namesake));
  if (stamp->manifest != asked.manifest) failTaken(gang, exists + ", from a different manifest", true);
  if (stamp->settings != asked.settings) {
    failTaken(gang, exists + ", with another scheduler, queue, template or other setting", true);
  }
  return stamp->run;
}

/// Its owner has been deleted, or it has. A scheduler may make a controller's pods owners too.
bool isDeparting(const Json& object, const std::set<std::string_view>& liveUids, const Gang& gang) {
  const auto counts = [&](const Json& owner) {
    return gang.separatePods || textAt(owner, {"kind"}) != "Pod";
  };
  const auto isLive = [&](const Json& owner) { return liveUids.contains(textAt(owner, {"uid"})); };
  return isTerminating(object) ||
         (std::ranges::any_of(ownersOf(object), counts) && std::ranges::none_of(ownersOf(object), isLive));
}

struct Headcount {
  int present = 0;  ///< Of the workload, or its pods.
  int ended = 0;
  int bound = 0;
  int leaving = 0;
  bool isSealed = false;
};

Headcount countRun(const Precedent& precedent, const Gang& gang, const Kinds& kinds) {
  Headcount count;
  for (const auto& [id, seen] : precedent.observed.objects) {
    const Json& object = seen.object;
    if (seen.standing != Standing::current) {
      const auto stamp = readStamp(object);
      if (isPod(object) && stamp && stamp->run == precedent.run) ++count.leaving;
    } else if (isWorkloadStage(seen.stage)) {
      ++count.present;
      count.ended += static_cast<int>(kinds.hasEnded(object));
      count.bound += static_cast<int>(isBound(object));
    } else if (isLaunchedRecord(object) || (gang.kind == "Pod" && !ownersOf(object).empty())) {
      count.isSealed = true;  // Loose pods have no record, but they become owners only once they all exist.
    }
  }
  return count;
}

void judgeProgress(Precedent& precedent, const Headcount& count, const Gang& gang, bool isComplete) {
  const auto [present, ended, bound, leaving, isSealed] = count;
  const bool hasMinimum = present >= std::max(gang.separatePods ? gang.members() : 1, 1);
  precedent.isLaunched = isSealed || ended > 0 || (leaving > 0 && present > 0);
  precedent.hasStarted = precedent.isLaunched || hasMinimum || bound > 0;
  precedent.hasEnded = ended == present && (hasMinimum || (isSealed && isComplete && gang.replicas() > 0));
  if (isComplete) precedent.present = present;
}

}  // namespace

Findings lookFor(const InputGang& gang, const Client& client, MissingRights& rights) {
  Findings findings = lookOnce(gang, client, rights);
  // A record that says "launched" may have come to say so after its pods were listed.
  const auto pods = static_cast<std::size_t>(std::ranges::count_if(findings.added, isPod));
  if (std::ranges::any_of(findings.namesakes, isLaunchedRecord) && pods < gang.draft.workload.size()) {
    findings = lookOnce(gang, client, rights);
  }
  return findings;
}

Precedent judgePrecedent(const Findings& findings, const Stamp& asked, const Gang& gang, const Kinds& kinds) {
  Precedent precedent;
  const auto see = [&](const Json& object, Standing standing) {
    precedent.observed.objects.try_emplace(ObjectId::of(object), Sighting{stageOf(object), object, standing});
  };

  std::set<std::string_view> liveUids;
  for (const auto& namesake : findings.namesakes) {
    see(namesake, isTerminating(namesake) ? Standing::departing : Standing::current);
    if (isTerminating(namesake)) continue;
    const std::string run = runOfNamesake(namesake, asked, gang);
    if (!liveUids.empty() && run != precedent.run) {
      failTaken(gang, "its pods exist, from two different runs", true);
    }
    precedent.run = run;
    precedent.isPooled = isPooledRecord(namesake);
    liveUids.insert(uidOf(namesake));
  }

  for (const auto& object : findings.added) {
    const auto stamp = readStamp(object);
    if (isDeparting(object, liveUids, gang)) {
      see(object, Standing::departing);
    } else if (stamp && stamp->asksTheSameAs(asked) &&
               (precedent.run.empty() || precedent.run == stamp->run)) {
      precedent.run = stamp->run;
      see(object, Standing::current);
    } else if (!stamp && isPod(object)) {
      failTaken(gang, "already exists, and `gangline submit` did not create it", true);
    } else if (stamp && !isPod(object) && findings.isComplete) {
      see(object, Standing::condemned);  // An attempt that died left it, holding capacity.
    }
  }
  judgeProgress(precedent, countRun(precedent, gang, kinds), gang, findings.isComplete);
  return precedent;
}

}  // namespace gangline
