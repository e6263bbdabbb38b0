#include "engines/flink.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engines/flink_values.hpp"
#include "engines/parallelism.hpp"
#include "manifest/limits.hpp"

namespace gangline {
namespace {

constexpr std::string_view deriveKey = "kubernetes.operator.job.parallelism.derive-from-replicas";

std::optional<std::int64_t> bytesOf(const Property& property) {
  if (!property.text) return std::nullopt;
  const auto bytes = parseFlinkMemory(*property.text);
  if (!bytes) property.fail("a size as Flink writes it: a whole number and a unit, such as 1728m or 4g");
  return bytes;
}

class FlinkSizer {
 public:
  FlinkSizer(const Properties& conf, const FlinkShape& shape)
      : conf_(conf),
        shape_(shape),
        slots_(conf["taskmanager.numberOfTaskSlots"].count(1, limits::replicas).value_or(1)) {}

  EngineSizing size() && {
    EnginePods& managers = result_.coordinator;
    managers.replicas = conf_["kubernetes.jobmanager.replicas"].count(1, limits::replicas).value_or(1);
    managers.counting = {fmt::format("replicas is {}", managers.replicas)};
    setMemory("jobmanager", 1600, managers);
    managers.requests.set("cpu", statedCpu("jobmanager").value_or(Quantity::whole(1)));

    EnginePods& workers = result_.workers;
    if (shape_.isSession) {
      countForSession();
    } else {
      countForJob();
    }
    if (!shape_.isStandalone) countForSlotManager();
    setMemory("taskmanager", 1728, workers);
    workers.requests.set("cpu", cpuOfTaskManager());
    if (!shape_.isStandalone) addExternalResources();

    managers.limits = managers.requests;
    workers.limits = workers.requests;
    warnOfAutoscaler();
    return std::move(result_);
  }

 private:
  void warn(const Origin& origin, std::string message) {
    result_.warnings.push_back(origin.warning(std::move(message)));
  }

  /// `shipped` is the size in the configuration that Flink comes with.
  void setMemory(std::string_view role, std::int64_t shipped, EnginePods& pods) {
    const auto option = [&](std::string_view key) -> const Property& {
      return conf_[fmt::format("{}.memory.{}", role, key)];
    };
    std::int64_t bytes = shipped * bytesPerMebibyte;
    if (const auto process = bytesOf(option("process.size"))) {
      if (*process < bytesPerMebibyte) {
        option("process.size").fail("at least 1m, since a bare number is bytes");
      }
      bytes = *process;
    } else if (const auto flink = bytesOf(option("flink.size"))) {
      const std::int64_t metaspace = bytesOf(option("jvm-metaspace.size")).value_or(256 * bytesPerMebibyte);
      // A share of the whole process, which Flink keeps as a float.
      const double share = static_cast<float>(option("jvm-overhead.fraction").fraction(0.99).value_or(0.1));
      const auto wanted =
          static_cast<std::int64_t>(static_cast<double>(*flink + metaspace) * (share / (1 - share)));
      const std::int64_t overhead =
          std::max(std::min(wanted, bytesOf(option("jvm-overhead.max")).value_or(1024 * bytesPerMebibyte)),
                   bytesOf(option("jvm-overhead.min")).value_or(192 * bytesPerMebibyte));
      bytes = *flink + metaspace + overhead;
      pods.sizing.push_back(fmt::format("memory is {}Mi for Flink + {}Mi metaspace + {}Mi JVM overhead",
                                        *flink / bytesPerMebibyte, metaspace / bytesPerMebibyte,
                                        overhead / bytesPerMebibyte));
    } else {
      warn(conf_.origin(),
           fmt::format("neither {0}.memory.process.size nor flink.size is given, so {1}Mi is a guess; state "
                       "the {0}'s memory",
                       role, shipped));
    }
    pods.requests.set("memory", mebibytes(bytes / bytesPerMebibyte));
  }

  [[nodiscard]] std::optional<Quantity> statedCpu(std::string_view role) const {
    const std::string key = fmt::format("kubernetes.{}.cpu", role);
    const Property& cpu = conf_.firstOf({key + ".amount", key});
    return cpu.text && cpu.text->starts_with("-1") ? std::nullopt : cpu.quantity();  // Flink's "not set".
  }

  Quantity cpuOfTaskManager() {
    const auto stated = statedCpu("taskmanager");
    if (shape_.isStandalone) {
      if (!stated) warn(conf_.origin(), "the taskmanager's cpu is not given, so 1 is a guess; state it");
      return stated.value_or(Quantity::whole(1));
    }
    if (const auto cores = conf_["taskmanager.cpu.cores"].quantity()) {
      result_.workers.sizing.emplace_back("cpu is taskmanager.cpu.cores");
      return *cores;
    }
    if (!stated) result_.workers.sizing.emplace_back("cpu is one for each slot");
    return stated.value_or(Quantity::whole(slots_));
  }

  void addExternalResources() {
    for (const auto& name : splitFlinkList(conf_["external-resources"].text.value_or(""))) {
      const std::string prefix = "external-resource." + name;
      const auto amount = conf_[prefix + ".amount"].quantity();
      const auto& resource = conf_[prefix + ".kubernetes.config-key"].text;
      if (amount && resource) result_.workers.requests.set(*resource, *amount);
    }
  }

  void countForSession() {
    if (shape_.isStandalone) {
      adopt(resolveParallelism({shape_.replicas.count(1, limits::replicas), {}}), conf_.origin());
      return;
    }
    result_.workers.replicas = 0;
    result_.workers.counting = {"a session has no job yet"};
    result_.isElastic = true;
    warn(
        conf_.origin(),
        "a native session cluster starts TaskManagers as jobs arrive, and those are placed one by one; for a "
        "gang, use standalone mode or slotmanager.number-of-slots.min");
  }

  /// The vertex with the most tasks, if any has an override.
  [[nodiscard]] Property widestVertex() const {
    Property widest;
    for (const auto& [vertex, tasks] : flinkMapAt(conf_, "pipeline.jobvertex-parallelism-overrides")) {
      if (tasks.count(1, limits::replicas) > widest.count(1, limits::replicas)) widest = tasks;
    }
    return widest;
  }

  void countForJob() {
    const Property& derive = conf_[deriveKey];
    const Property& parallelism = conf_["parallelism.default"];
    const ParallelismRequest request{.replicas = shape_.replicas.count(1, limits::replicas),
                                     .parallelism = parallelism.count(0, limits::replicas),
                                     .slots = slots_,
                                     .deriveFromReplicas = derive.flag().value_or(true)};
    if (!request.deriveFromReplicas) {
      warn(derive.origin,
           "is only proposed (FLINK-40992), and the gang is right only under an operator that has it");
    }
    if (shape_.isStandalone) {
      countStandalone(request, parallelism.origin);
    } else {
      countNative(request, parallelism.origin);
    }
  }

  static bool keepsParallelism(const ParallelismRequest& request) {
    return !request.deriveFromReplicas && request.parallelism > 0;
  }

  /// A standalone cluster gets no further pods, so its pods need slots for the vertex with the most tasks.
  void countStandalone(ParallelismRequest request, const Origin& parallelism) {
    const Property vertex = widestVertex();
    const auto widest = vertex.count(1, limits::replicas);
    const bool vertexDecides =
        widest && (!request.replicas || (keepsParallelism(request) && widest > request.parallelism));
    if (vertexDecides) request.parallelism = widest;
    adopt(resolveParallelism(request), vertexDecides ? vertex.origin : parallelism);
  }

  /// Flink starts what the job needs, so `replicas` matter only by setting the parallelism.
  void countNative(ParallelismRequest request, const Origin& parallelism) {
    if (keepsParallelism(request)) request.replicas.reset();
    adopt(resolveParallelism(request), parallelism);
    result_.workers.counting.emplace_back("the job's code may ask for more");
    const Property vertex = widestVertex();
    if (vertex.count(1, limits::replicas) > static_cast<long long>(result_.workers.replicas) * slots_) {
      warn(vertex.origin, "is above the job's parallelism, so Flink may start TaskManagers beyond the gang");
    }
  }

  void adopt(const ParallelismCounts& counts, const Origin& parallelism) {
    result_.workers.replicas = counts.replicas;
    result_.workers.standby = counts.standby;
    result_.workers.counting = {counts.arithmetic};
    if (counts.verdict == ParallelismCounts::Verdict::tooFewSlots) {
      throw parallelism.error(counts.whyTooFewSlots(slots_));
    }
    if (counts.verdict != ParallelismCounts::Verdict::overruled) return;
    warn(parallelism, fmt::format("replicas win, so it is {} x {} = {}; to keep it, set `{}: \"false\"`",
                                  counts.replicas, slots_, counts.parallelism, deriveKey));
  }

  /// In native mode Flink's slot manager creates the TaskManagers, and may keep more than the job needs.
  void countForSlotManager() {
    EnginePods& workers = result_.workers;
    const int leastSlots = conf_["slotmanager.number-of-slots.min"].count(0, limits::replicas).value_or(0);
    if (const int least = (leastSlots + slots_ - 1) / slots_; least > workers.replicas) {
      workers.replicas = least;
      workers.counting.push_back(
          fmt::format("ceil(number-of-slots.min {} / slots {}) = {}", leastSlots, slots_, least));
    }
    const int spare = conf_["slotmanager.redundant-taskmanager-num"].count(0, limits::replicas).value_or(0);
    if (spare > 0 && workers.replicas > 0) {
      workers.replicas += spare;
      workers.standby = spare;
      workers.counting.push_back(fmt::format("redundant-taskmanager-num is {}", spare));
    }
    workers.later = workers.replicas;
  }

  void warnOfAutoscaler() {
    const Property& enabled =
        conf_.firstOf({"job.autoscaler.enabled", "kubernetes.operator.job.autoscaler.enabled"});
    if (!enabled.flag().value_or(false)) return;
    result_.isElastic = true;
    warn(
        enabled.origin,
        "the autoscaler changes the number of TaskManagers, and the gang stays sized for those of the start");
  }

  const Properties& conf_;
  const FlinkShape& shape_;
  int slots_;
  EngineSizing result_;
};

}  // namespace

EngineSizing sizeFlink(const Properties& conf, const FlinkShape& shape) {
  return FlinkSizer(conf, shape).size();
}

}  // namespace gangline
