// The expected sizes are those of the pods that Spark 4.1.2 and Flink 2.1.0 created from these settings.

#include "engines/flink.hpp"
#include "engines/flink_values.hpp"
#include "engines/spark.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// From `key=value key=value`.
Properties propertiesOf(const std::string& prefix, const std::string& text) {
  Properties conf;
  for (const auto& entry : split(text, ' ')) {
    const auto equals = entry.find('=');
    if (equals != npos) conf.set(prefix + entry.substr(0, equals), Property{entry.substr(equals + 1)});
  }
  return conf;
}

std::string podsOf(const EngineSizing& sizing) {
  const auto& [first, workers, isElastic, warnings] = sizing;
  return std::to_string(first.replicas) + " x " + amountsOf(first.requests) + " + " +
         std::to_string(workers.replicas) + " x " + amountsOf(workers.requests);
}

}  // namespace

TEST_CASE("Spark's pods are sized from its configuration alone, as Spark sizes them") {
  const std::string python =
      "kubernetes.resource.type=python driver.memory=2g executor.memory=4g executor.pyspark.memory=512m "
      "executor.instances=2";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "1 x (1, 1408Mi) + 2 x (1, 1408Mi)"},
      {"driver.memory=2g driver.cores=2 executor.memory=4g executor.cores=2 executor.instances=3 "
       "executor.memoryOverhead=1g",
       "1 x (2, 2432Mi) + 3 x (2, 5120Mi)"},
      {python, "1 x (1, 2867Mi) + 2 x (1, 6246Mi)"},
      {python + " submit.deployMode=client", "0 x (1, 2432Mi) + 2 x (1, 4505Mi)"},
      {"dynamicAllocation.enabled=true dynamicAllocation.minExecutors=1 dynamicAllocation.initialExecutors=3 "
       "dynamicAllocation.maxExecutors=10 executor.instances=2 driver.memory=5g "
       "kubernetes.driver.request.cores=250m "
       "executor.memory=3g executor.memoryOverheadFactor=0.25 memory.offHeap.enabled=true "
       "memory.offHeap.size=1g "
       "executor.cores=4 kubernetes.executor.request.cores=500m kubernetes.executor.limit.cores=2",
       "1 x (250m, 5632Mi) + 3 x (500m, 4864Mi)"},
      {"driver.memoryOverhead=600 executor.memory=8g executor.instances=25 executor.resource.gpu.amount=1 "
       "executor.resource.gpu.vendor=nvidia.com",
       "1 x (1, 1624Mi) + 25 x (1, 9011Mi, 1 nvidia.com/gpu)"},
      {"kubernetes.resource.type=python executor.instances=4 executor.memory=3g",
       "1 x (1, 1433Mi) + 4 x (1, 4300Mi)"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(podsOf(sizeSpark(propertiesOf("spark.", row.first))) == row.second);
  }
}

TEST_CASE("Spark's sizes are whole numbers in powers of 1024, and MiB without a unit") {
  const auto heapOf = [](const std::string& size) {
    return amountsOf(
        sizeSpark(propertiesOf("spark.driver.", "memoryOverhead=0 memory=" + size)).coordinator.requests);
  };
  for (const char* size : {"2048", "2048m", "2G", "2gb", "2097152k", "2147483648b"}) {
    CHECK(heapOf(size) == "(1, 2048Mi)");
  }
  for (const std::string size :
       {"2Gi", "1.5g", "-1g", "g", "2bb", "2kmg", "9999999p", "99999999999999999999"}) {
    CHECK(errorOf([&] { heapOf(size); }) == Has{"a size as Spark writes it"});
  }
  const auto offHeap = propertiesOf("spark.memory.offHeap.", "enabled=true size=1048576");
  CHECK(amountsOf(sizeSpark(offHeap).workers.requests) == "(1, 1409Mi)");
}

TEST_CASE("Flink's pods are sized from its configuration alone, as Flink sizes them") {
  struct Row {
    bool isSession;
    std::string conf;
    std::string pods;
  };
  const std::vector<Row> rows = {
      {false,
       "jobmanager.memory.process.size=2048m kubernetes.jobmanager.cpu.amount=0.5 "
       "taskmanager.memory.process.size=4096m "
       "taskmanager.numberOfTaskSlots=2 parallelism.default=5",
       "1 x (500m, 2048Mi) + 3 x (2, 4096Mi)"},
      {true,
       "jobmanager.memory.process.size=1600m taskmanager.memory.process.size=1728m "
       "slotmanager.number-of-slots.min=2",
       "1 x (1, 1600Mi) + 2 x (1, 1728Mi)"},
      {false, "jobmanager.memory.flink.size=1024m taskmanager.memory.flink.size=3072m",
       "1 x (1, 1472Mi) + 1 x (1, 3697Mi)"},
      {false,
       "jobmanager.memory.process.size=1g kubernetes.jobmanager.memory.limit-factor=1.5 "
       "taskmanager.memory.process.size=2g "
       "taskmanager.numberOfTaskSlots=4 kubernetes.taskmanager.cpu.amount=1.5 "
       "kubernetes.taskmanager.cpu.limit-factor=2 "
       "parallelism.default=9",
       "1 x (1, 1024Mi) + 3 x (1500m, 2048Mi)"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.conf);
    CHECK(podsOf(sizeFlink(propertiesOf("", row.conf), {.isSession = row.isSession})) == row.pods);
  }
}

TEST_CASE("Flink's sizes, lists and maps are read in each of their forms") {
  for (const char* size : {"2048m", "2048M", "2g", "2 gb", " 2 Gibibytes ", "2147483648", "2097152kb"}) {
    CHECK(parseFlinkMemory(size).value_or(0) == 2147483648);
  }
  for (const char* size : {"2Gi", "1.5g", "", "-2g", "2p", "99999999t"}) CHECK(!parseFlinkMemory(size));
  for (const char* list : {"gpu;fpga", "[gpu, fpga]", R"(["gpu","fpga"])"}) {
    CHECK(join(splitFlinkList(list)) == "gpu, fpga");
  }
  for (const char* text : {"a:1,b:'x,y:z'", "{a: 1, b: 'x,y:z'}", "a:1,'b:x,y:z'"}) {
    auto map = splitFlinkMap(Property{text});
    CHECK(map.size() == 2);
    CHECK(map["b"].text.value_or("") == "x,y:z");
  }
  CHECK(errorOf([] { splitFlinkMap(Property{"a=1"}); }) == Has{"must be a map such as"});
}

}  // namespace gangline::test
