#pragma once

// The SDK's side of docs/plugin-protocol.md. Plugins do not use this themselves.

#include <array>
#include <concepts>
#include <exception>
#include <string_view>

#include "gangline/plugin.h"
#include "gangline/sdk/steps.hpp"
#include "gangline/sdk/workload_options.hpp"

namespace gangline::sdk::detail {

inline Role readRole(Json& from) {
  Role role{from.at("name"),    from.at("replicas"),         from.at("minAvailable"), from.at("firstWave"),
            from.at("standby"), std::move(from["requests"]), std::move(from["pod"]),  from.at("variants")};
  if (const Json& initial = from["initial"]; initial.is_object()) {
    initial.at("replicas").get_to(role.initialReplicas);
    initial.at("minAvailable").get_to(role.initialMinAvailable);
  }
  role.claims = from.value("claims", std::vector<Json>());
  return role;
}

inline void readTopology(const Json& from, Gang& gang) {
  from.at("name").get_to(gang.topologyName);
  for (const Json& one : from.at("constraints")) {
    gang.topology.push_back({one.at("nodeLabel"), one.at("required"), one.value("role", ""),
                             one.value("sliceSize", 0), one.value("sliceLabel", ""),
                             one.value("inOwnKeys", false)});
  }
}

inline Gang readGang(Json& from) {
  Gang gang;
  from.at("apiVersion").get_to(gang.apiVersion);
  from.at("kind").get_to(gang.kind);
  from.at("name").get_to(gang.name);
  from.at("namespace").get_to(gang.namespaceName);
  from.at("group").get_to(gang.group);
  from.at("schedulerName").get_to(gang.schedulerName);
  from.at("queue").get_to(gang.queue);
  from.at("priorityClass").get_to(gang.priorityClass);
  from.at("suspended").get_to(gang.suspended);
  from.at("separatePods").get_to(gang.separatePods);
  from.at("selectorKeys").get_to(gang.selectorKeys);
  gang.groupApiVersion = from.value("groupApiVersion", "");
  gang.elastic = from.value("elastic", false);
  gang.mayRestart = from.value("mayRestart", false);
  gang.served = from.value("served", false);
  gang.keepsPodsAfterEnd = from.value("keepsPodsAfterEnd", false);
  if (from.contains("timeoutSeconds")) gang.timeoutSeconds = from["timeoutSeconds"].get<int>();
  if (from.contains("priority")) gang.priority = from["priority"].get<int>();
  gang.hasOwnGroup = from.value("hasOwnGroup", false);
  gang.queued = from.value("queued", false);
  if (from.contains("topology")) readTopology(from["topology"], gang);
  if (from.contains("replication")) {
    gang.replicaCount = from["replication"].at("count").get<int>();
    from["replication"].at("labels").get_to(gang.replicaLabels);
  }
  const std::string lifetime = from.at("lifetime");
  if (lifetime == "service") gang.lifetime = Lifetime::service;
  if (lifetime == "recurring") gang.lifetime = Lifetime::recurring;
  if (Json& group = from["userGroup"]; group.is_object()) {
    gang.userGroup = {std::move(group["object"]), group.at("otherMembers")};
  }
  gang.workload = std::move(from["workload"]);
  gang.minResources = std::move(from["minResources"]);
  for (auto& role : from.at("roles")) gang.roles.push_back(readRole(role));
  return gang;
}

inline Context readContext(const Decorator& plugin, Json& request, Json& answer) {
  Context context(readGang(request.at("gang")), std::move(request.at("options")), answer);
  addWorkloadOptions(plugin, context);
  return context;
}

inline Json pointers(const std::vector<Path>& paths) {
  Json list = Json::array();
  for (const auto& path : paths) list.push_back(path.to_string());
  return list;
}

inline Json guaranteeAsJson(const Guarantee& guarantee) {
  constexpr std::array levelNames = {"none", "quota", "whole"};
  return {{"level", levelNames.at(static_cast<std::size_t>(guarantee.level))}, {"reason", guarantee.reason}};
}

template <typename Plugin>
Json describe(const Plugin& plugin) {
  constexpr std::array typeNames = {"string", "integer", "boolean", "mapping", "file"};
  Json answer = Json::object();
  for (const auto& option : static_cast<const Decorator&>(plugin).options()) {
    answer["options"].push_back({{"name", option.name},
                                 {"type", typeNames.at(static_cast<std::size_t>(option.type))},
                                 {"choices", option.choices}});
  }
  if constexpr (std::derived_from<Plugin, Scheduler>) {
    const Traits traits = static_cast<const Scheduler&>(plugin).traits();
    answer["scheduler"] = {
        {"schedulerName", traits.schedulerName},
        {"queueFields", pointers(traits.queueFields)},
        {"priorityClassFields", pointers(traits.priorityClassFields)},
        {"groupFields", pointers(traits.groupFields)},
        {"groupApiGroup", traits.groupApiGroup},
        {"groupKind", traits.groupKind},
        {"groupVersions", traits.groupVersions},
        {"usesPlaceholders", traits.usesPlaceholders},
        {"surplusLabels", traits.surplusLabels},
        {"hasQueues", traits.hasQueues},
        {"takesTimeout", traits.takesTimeout},
        {"priorityClassKind", traits.priorityClassKind},
        {"hasFeatureGates", traits.hasFeatureGates},
    };
    answer["features"] = traits.features;
  }
  return answer;
}

template <typename Plugin>
Json plan(const Plugin& plugin, Json request) {
  Json answer = Json::object();
  Json& edits = answer["edits"];
  const Context context = readContext(plugin, request, answer);

  const Decorator& decorator = plugin;
  decorator.check(context);
  for (const auto& role : context.gang.roles) {
    decorator.decorate(context, role, {edits, Json::object({{"role", role.name}})});
  }
  if constexpr (std::derived_from<Plugin, FeatureStep>) {
    const FeatureStep& step = plugin;
    step.decorateWorkload(context, {edits, Json::object()});
    for (auto& object : step.objectsBeforePods(context)) answer["before"].push_back(std::move(object));
    for (auto& object : step.objectsAfterPods(context)) answer["after"].push_back(std::move(object));
  }
  if constexpr (std::derived_from<Plugin, Scheduler>) {
    const Scheduler& scheduler = plugin;
    answer["guarantee"] = guaranteeAsJson(scheduler.guarantee(context));
    if (const auto joining = scheduler.joining(context)) {
      answer["joining"]["metadata"] = joining->metadata;
      for (const auto& [role, field] : joining->countFields)
        answer["joining"]["countFields"][role] = field.to_string();
    }
  }
  return answer;
}

inline Json inspect(const Decorator& plugin, Json request) {
  Json answer = Json::object();
  const Context context = readContext(plugin, request, answer);
  plugin.inspect(context, Cluster(std::move(request.at("cluster")), answer));
  return answer;
}

template <typename Plugin>
Json release(const Plugin& plugin, const Json& request) {
  Json answer = Json::object();
  if constexpr (std::derived_from<Plugin, Scheduler>) {
    const Release kept = static_cast<const Scheduler&>(plugin).release(
        {request.at("namespace"), request.at("group"), request.at("options")});
    for (const auto& object : kept.objects) answer["objects"].push_back(object.toJson());
    answer["finalizers"] = kept.finalizers;
  }
  return answer;
}

template <typename Plugin>
Json resize(const Plugin& plugin, std::string_view text) {
  Json answer = Json::object();
  if constexpr (std::derived_from<Plugin, Scheduler>) {
    constexpr std::array growthNames = {"follow", "join", "apart"};
    Json request = Json::parse(text);
    const Context context = readContext(plugin, request, answer);
    const Scheduler::Resizing resizing = static_cast<const Scheduler&>(plugin).resizing(context);
    answer["growth"] = growthNames.at(static_cast<std::size_t>(resizing.growth));
    if (!resizing.guarantee.reason.empty()) answer["guarantee"] = guaranteeAsJson(resizing.guarantee);
    answer["raisesOnceBound"] = resizing.raisesOnceBound;
    answer["whyNoShrink"] = resizing.whyNoShrink;
    answer["whyFixed"] = resizing.whyFixed;
  }
  return answer;
}

template <typename Plugin>
Json suspend(const Plugin& plugin, std::string_view text) {
  Json answer = Json::object();
  if constexpr (std::derived_from<Plugin, Scheduler>) {
    Json request = Json::parse(text);
    const Context context = readContext(plugin, request, answer);
    const Scheduler::Suspension suspension = static_cast<const Scheduler&>(plugin).suspension(context);
    if (const auto& admission = suspension.admission) {
      answer["admission"] = {{"apiGroup", admission->apiGroup},
                             {"kind", admission->kind},
                             {"uidLabel", admission->uidLabel},
                             {"activeField", admission->activeField.to_string()},
                             {"queueField", admission->queueField.to_string()},
                             {"queueLabel", admission->queueLabel},
                             {"idleQueue", admission->idleQueue}};
    }
    answer["memorySeconds"] = suspension.memorySeconds;
    answer["whyNot"] = suspension.whyNot;
  }
  return answer;
}

/// False unless the plugin is an Observer, of status.hpp.
template <typename Plugin>
bool observe(const Plugin& plugin, std::string_view operation, std::string_view text, Json& answer) {
  if constexpr (requires { &Plugin::answerAsObserver; }) {
    if (operation != "survey" && operation != "diagnose") return false;
    Json request = Json::parse(text);
    const Context context = readContext(plugin, request, answer);
    plugin.answerAsObserver(operation, context, request, answer);
    return true;
  }
  return false;
}

template <typename Plugin>
int run(std::string_view operation, std::string_view request, Json& answer) {
  try {
    static const Plugin plugin{};
    if (operation == "describe") {
      answer = describe(plugin);
    } else if (operation == "check") {
      static_cast<const Decorator&>(plugin).checkOptions(Json::parse(request).at("options"));
    } else if (operation == "plan") {
      answer = plan(plugin, Json::parse(request));
    } else if (operation == "inspect") {
      answer = inspect(plugin, Json::parse(request));
    } else if (operation == "release") {
      answer = release(plugin, Json::parse(request));
    } else if (operation == "resize") {
      answer = resize(plugin, request);
    } else if (operation == "suspend") {
      answer = suspend(plugin, request);
    } else if (!observe(plugin, operation, request, answer)) {
      return GANGLINE_NOT_SUPPORTED;
    }
    return GANGLINE_OK;
  } catch (const Refusal& refusal) {
    answer = {{"message", refusal.what()}, {"option", refusal.option}};
    return GANGLINE_REFUSED;
  } catch (const std::exception& error) {
    answer = {{"message", error.what()}};
  } catch (...) {
    answer = {{"message", "it threw something that is not a std::exception"}};
  }
  return GANGLINE_FAILED;
}

template <std::derived_from<Decorator> Plugin>
int call(const char* operation, const char* request, std::size_t size, gangline_reply_fn reply,
         void* context) noexcept {
  try {
    Json answer = Json::object();
    const int status = run<Plugin>(operation, {request, size}, answer);
    const std::string text = answer.dump(-1, ' ', false, Json::error_handler_t::replace);
    reply(context, text.data(), text.size());
    return status;
  } catch (...) {
    return GANGLINE_FAILED;  // Out of memory.
  }
}

}  // namespace gangline::sdk::detail
