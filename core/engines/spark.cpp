#include "engines/spark.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/limits.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

constexpr std::size_t inBytes = 0;
constexpr std::size_t inMebibytes = 2;

/// In whole MiB. `usualPower` is the unit of a bare number, as a power of 1024.
std::optional<std::int64_t> memoryOf(const Property& property, std::size_t usualPower = inMebibytes) {
  if (!property.text) return std::nullopt;
  if (const auto size = SizeText::split(*property.text)) {
    std::string_view unit = size->unit;
    if (unit.size() == 2 && unit.front() != 'b' && unit.back() == 'b') unit.remove_suffix(1);
    const std::size_t power = unit.empty() ? usualPower : std::string_view("bkmgtp").find(unit);
    const auto bytes = unit.size() <= 1 && power != npos ? size->bytesAt(power) : std::nullopt;
    if (bytes) return *bytes / bytesPerMebibyte;
  }
  property.fail("a size as Spark writes it: a whole number and a unit, such as 512m or 4g");
}

class SparkSizer {
 public:
  explicit SparkSizer(const Properties& conf)
      : conf_(conf), isClient_(conf["spark.submit.deployMode"].text == "client") {}

  [[nodiscard]] EngineSizing size() const {
    EngineSizing result{podsOf("driver"), podsOf("executor")};
    countExecutors(result);
    EnginePods& executors = result.workers;
    executors.later = executors.replicas;
    result.coordinator.counting = {isClient_ ? "in client mode the driver has no pod"
                                             : "there is one driver"};
    if (isClient_) {
      result.coordinator.replicas = 0;
      const int batch = conf_["spark.kubernetes.allocation.batch.size"].count(1, INT32_MAX).value_or(10);
      executors.later = std::max(executors.replicas - batch, 0);
    }
    return result;
  }

 private:
  [[nodiscard]] const Property& of(std::string_view role, std::string_view key) const {
    return conf_[fmt::format("spark.{}.{}", role, key)];
  }

  /// Only spark-submit in cluster mode tells the language.
  [[nodiscard]] bool isIn(std::string_view language) const {
    return !isClient_ && conf_["spark.kubernetes.resource.type"].text == language;
  }

  [[nodiscard]] EnginePods podsOf(std::string_view role) const {
    EnginePods pods;
    addMemory(role, pods);
    const auto cores = [&](std::string_view what) -> const Property& {
      return conf_[fmt::format("spark.kubernetes.{}.{}.cores", role, what)];
    };
    const Property& asked = cores("request") ? cores("request") : of(role, "cores");
    pods.requests.set("cpu", asked.quantity().value_or(Quantity::whole(1)));
    if (const auto limit = cores("limit").quantity()) pods.limits.set("cpu", *limit);
    addDevices(role, pods);
    return pods;
  }

  void addMemory(std::string_view role, EnginePods& pods) const {
    std::int64_t total = 0;
    std::vector<std::string> terms;
    const auto add = [&](std::int64_t amount, std::string_view what) {
      total += amount;
      if (amount > 0) terms.push_back(fmt::format("{}Mi {}", amount, what));
    };
    const std::int64_t heap = memoryOf(of(role, "memory")).value_or(1024);
    add(heap, "heap");
    if (const auto stated = memoryOf(of(role, "memoryOverhead"))) {
      add(*stated, "overhead");
    } else {
      const Property& own = of(role, "memoryOverheadFactor");
      const double factor = (own ? own : conf_["spark.kubernetes.memoryOverheadFactor"])
                                .fraction(1000)
                                .value_or(isIn("python") || isIn("r") ? 0.4 : 0.1);
      const std::int64_t least = memoryOf(of(role, "minMemoryOverhead")).value_or(384);
      add(std::max(static_cast<std::int64_t>(factor * static_cast<double>(heap)), least),
          fmt::format("overhead (factor {}, at least {}Mi)", factor, least));
    }
    if (role == "executor" && isIn("python")) {
      add(memoryOf(of(role, "pyspark.memory")).value_or(0), "PySpark");
    }
    if (role == "executor" && conf_["spark.memory.offHeap.enabled"].flag().value_or(false)) {
      add(memoryOf(conf_["spark.memory.offHeap.size"], inBytes).value_or(0), "off-heap");
    }
    pods.requests.set("memory", mebibytes(total));
    pods.limits.set("memory", mebibytes(total));
    pods.sizing.push_back("memory is " + join(terms, " + "));
  }

  void addDevices(std::string_view role, EnginePods& pods) const {
    constexpr std::string_view suffix = ".amount";
    for (const auto& [key, amount] : conf_.under(fmt::format("spark.{}.resource.", role))) {
      if (!key.ends_with(suffix)) continue;
      const std::string device = key.substr(0, key.size() - suffix.size());
      const int count = amount.count(0, INT32_MAX).value_or(0);
      if (count == 0) continue;
      const Property& vendor = of(role, "resource." + device + ".vendor");
      if (!vendor.text) {
        throw amount.origin.error(
            fmt::format("needs spark.{}.resource.{}.vendor, such as nvidia.com; add it", role, device));
      }
      pods.requests.set(*vendor.text + "/" + device, Quantity::whole(count));
      pods.limits.set(*vendor.text + "/" + device, Quantity::whole(count));
    }
  }

  void countExecutors(EngineSizing& result) const {
    EnginePods& executors = result.workers;
    const auto count = [&](std::string_view key) { return conf_[key].count(0, limits::replicas); };
    const auto instances = count("spark.executor.instances");
    const Property& dynamic = conf_["spark.dynamicAllocation.enabled"];
    if (!dynamic.flag().value_or(false)) {
      executors.replicas = instances.value_or(2);
      executors.counting = {fmt::format("instances is {}", executors.replicas)};
      return;
    }
    const int least = count("spark.dynamicAllocation.minExecutors").value_or(0);
    const int initial = count("spark.dynamicAllocation.initialExecutors").value_or(least);
    executors.replicas = std::max({initial, least, instances.value_or(0)});
    executors.counting = {fmt::format("the largest of initialExecutors {}, minExecutors {} and instances {}",
                                      initial, least, instances.value_or(0))};
    result.isElastic = true;
    result.warnings.push_back(dynamic.origin.warning(fmt::format(
        "with dynamic allocation the gang has the {} that Spark starts with; any more are placed one by one",
        counted(static_cast<std::size_t>(executors.replicas), "executor"))));
  }

  const Properties& conf_;
  bool isClient_;
};

}  // namespace

EngineSizing sizeSpark(const Properties& conf) { return SparkSizer(conf).size(); }

}  // namespace gangline
