#include "fuzz/targets.hpp"

#include <algorithm>
#include <filesystem>

#include "engines/properties.hpp"
#include "gangline/names.hpp"
#include "gangline/renderer.hpp"
#include "kinds/readers.hpp"
#include "kube/kubeconfig.hpp"
#include "loader/load_config.hpp"
#include "loader/protocol.hpp"
#include "manifest/differences.hpp"
#include "manifest/files.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"
#include "manifest/yaml_editor.hpp"
#include "manifest/yaml_layout.hpp"
#include "manifest/yaml_reader.hpp"
#include "pipeline/planner.hpp"
#include "reconcile/gang_key.hpp"
#include "reconcile/marks.hpp"
#include "render/print.hpp"
#include "render/stream.hpp"
#include "status/diagnosis.hpp"
#include "support/process.hpp"
#include "support/yaml_changes.hpp"
#include "webhook/exemption.hpp"
#include "webhook/membership.hpp"
#include "webhook/patch_cache.hpp"
#include "webhook/pod_patch.hpp"
#include "webhook/review.hpp"

namespace gangline::fuzz {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// All that an input can name is in here.
const test::TempDir& scratch() {
  static const test::TempDir dir;
  return dir;
}

Texts filesIn(const char* folder) {
  Texts texts;
  for (auto& source : readSources({fs::path(GANGLINE_SOURCE_DIR) / folder})) {
    texts.push_back(std::move(source.text));
  }
  return texts;
}

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

/// The input's length chooses the scheduler.
const PlannerConfig& configFor(const std::string& input) {
  static const auto configs = [] {
    std::vector<PlannerConfig> all;
    for (const char* scheduler : {"volcano", "yunikorn", "kueue", "kai"}) {
      Options options;
      options.scheduler = scheduler;
      options.queue = "team";
      options.pluginDirs = {GANGLINE_BUILD_DIR "/plugins"};
      all.push_back(loadPlannerConfig(loadSettings(options)));
    }
    return all;
  }();
  return configs[input.size() % configs.size()];
}

std::string rendered(const std::string& text, const PlannerConfig& config) {
  return printYaml(
      planStream({{"input", text, scratch().path()}}, config, LabelSelector(""), Purpose::printYaml).sheets);
}

void manifests(const std::string& input) {
  const std::string output = rendered(input, configFor(input));
  try {
    const std::string again = rendered(output, configFor(input));
    require(again == output, "a second render changed\n" + output + "\ninto\n" + again);
  } catch (const Error& error) {
    require(false, output + "\nis refused: " + error.what());
  }
}

/// The input's length chooses the changes.
void editor(const std::string& input) {
  Document document{std::make_shared<const Source>(Source{"input", input}), {}, input};
  const Json given = document.parse();
  if (!given.is_object() || input.find("---") != npos || input.find("...") != npos)
    throw Error({"no single mapping"});
  test::Dice dice(static_cast<unsigned>(input.size()));
  const Json wanted = test::randomlyChanged(given, dice, 3 + dice.below(8));
  const YamlTree tree = parseYaml(input);
  const std::string edited = editYaml(tree, wanted);
  document.text = edited;
  try {
    require(equivalent(document.parse(), wanted), edited + "\nis not " + wanted.dump());
  } catch (const Error& error) {
    require(false, edited + "\nis refused: " + error.what());
  }
  const YamlTree after = parseYaml(edited);
  require(!hasPlainWhiteSpace(tree) ||
              commentsIn(after, 0, 0, edited.size()).size() >= commentsIn(tree, 0, 0, input.size()).size(),
          edited + "\nhas lost a comment");
}

void quantities(const std::string& input) {
  Quantity sum;
  try {
    for (const auto& text : split(input, ' ')) {
      const auto amount = Quantity::parse(text);
      if (!amount) throw Error({"no quantity"});
      require(Quantity::parse(amount->toString()) == amount,
              amount->toString() + " is another amount than " + text);
      require((sum + *amount) - *amount == sum, "a sum is not exact");
      sum = sum + amount->roundedToMilli() * (amount->roundedUp() % 1000);
    }
  } catch (const std::overflow_error& error) {
    throw Error({error.what()});
  }
}

void engineSizes(const std::string& input) {
  const Json conf = readJavaProperties(input);
  const auto manifestOf = [](Json spec) {
    return Parsed{{{"metadata", {{"name", "w"}}}, {"spec", std::move(spec)}}, Origin::named("input")};
  };
  const Workload workload =
      input.starts_with("spark")
          ? readSparkApplication(manifestOf({{"sparkConf", conf}}))
          : readFlinkDeployment(manifestOf({{"flinkConfiguration", conf}, {"job", Json::object()}}));
  for (const Role& role : workload.gang.roles) {
    require(0 <= role.firstWave() && role.minAvailable <= role.replicas, "the counts disagree");
    for (const auto& [name, amount] : role.size.requests.amounts()) {
      require(amount >= Quantity(), "negative " + name);
    }
  }
}

bool leavesFolder(const Json& value) {
  for (const char* key : {"certificate-authority", "client-certificate", "client-key", "tokenFile"}) {
    if (value.is_object() && textAt(value, {key}).find('/') != npos) return true;
  }
  return value.is_structured() && std::ranges::any_of(value, leavesFolder);
}

/// It connects to nothing, and runs no exec plugin.
void kubeconfig(const std::string& input) {
  if (leavesFolder(parseSingle({"input", input}).value)) throw Error({"it names a file elsewhere"});
  const Access access = ClientConfig({}, {.kubeconfigs = {scratch().write("kubeconfig", input)},
                                          .noProxy = ".local,10.0.0.0/8"})
                            .access();
  for (const auto& header : access.login.impersonation) {
    require(header.find_first_of("\r\n") == npos, "a header has two lines");
  }
}

Json jsonIn(const std::string& text) try { return readJson(text); } catch (const SyntaxError& error) {
  throw Error({error.what()});
}

/// The input is the record of a served pod. Whatever it says, it may change only gangline's own keys.
void appliedRecord(const std::string& input) {
  static const Json authored = Json::parse(R"({"apiVersion": "v1", "kind": "Pod",
    "metadata": {"name": "p", "namespace": "ml", "labels": {"a": "b", "gangline.dev/group": "g"}, "annotations": {"c": "d"}},
    "spec": {"schedulerName": "volcano", "containers": [{"name": "main"}]}})");
  Json pod = authored;
  assign(pod, FieldPath::annotation(keys::applied), input);
  if (legibleRecordOf(pod)) {
    const GangKey key = GangKey::of(pod);
    require(key.includes(pod), "a pod is not in its own gang");
    static_cast<void>(LabelSelector(key.selector()));
  }
  const PlannerConfig& config = configFor("");
  const Json undone = withoutOwnKeys(pod, config);
  for (const Difference& change : differences(authored, undone)) {
    require(isOwnKey(change.path, config), "it changes " + change.path.display());
  }
  Parsed whole{std::move(pod), {}};
  takeBack(whole);
}

Texts recordSeeds() {
  const std::string head = R"({"v": 1, "scheduler": "volcano", "group": "g", "for": "Job.batch/w", )";
  const auto stamp = [](const std::string& value) {
    return "\"volcano:" + fingerprint('"' + value + '"', 6) + '"';
  };
  return {head + R"("createdBy": "volcano"})",
          head + R"("wrote": {"metadata": {"labels": {"a": )" + stamp("b") + R"(, "gangline.dev/group": [)" +
              stamp("g") + R"(, "h"]}}}})",
          head + R"("wrote": {"spec": {"schedulerName": )" + stamp("volcano") +
              R"(, "containers": {"[name=main]": {"env": ["+t:", []]}}}}})"};
}

/// The first line is the review, and each further one an object on the cluster.
void admissionRequest(const std::string& input) {
  using namespace webhook;
  const Texts lines = split(trim(input), '\n');
  const AdmissionRequest review = readReview(lines.empty() ? "" : lines.front());
  CachingReader cluster;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const Json object = jsonIn(lines[line]);
    const ObjectId id = ObjectId::of(object);
    cluster.storeOf(id.apiGroup, id.kind).put({"", id.name}, object);
  }
  const PlannerConfig& config = configFor(input);
  checkLimits(review.object);
  Json pod = unserved(review.object);
  static_cast<void>(patchKeyOf(pod, config));
  if (pod.is_null() || exemptionOf(pod, review.isDryRun, {}, config)) return;
  const Kinds& kinds = config.settings.kinds;
  auto found = resolveMembership(pod, ownerChainOf(pod, kinds, cluster), kinds, cluster);
  if (!found) return;
  found->setPod(found->role, pod);
  const Json wanted = plan({admit(found->workload, config)}, config).workload.at(found->role + 1);
  PodPatch(Json(pod), wanted).applyTo(pod);
  const AdmissionResponse verdict = AdmissionResponse::changing(review.object, pod);
  require(verdict.patch.is_null() || equivalent(review.object.patch(verdict.patch), pod),
          "the patch gives another pod");
  static_cast<void>(writeReview(review.uid, verdict));
}

Json withoutBulk(Json value) {
  for (const char* key :
       {"env", "ports", "volumeMounts", "log4j-console.properties", "logback-console.xml"}) {
    if (value.is_object()) value.erase(key);
  }
  if (value.is_structured()) {
    for (Json& part : value) part = withoutBulk(std::move(part));
  }
  return value;
}

Texts admissionSeeds() {
  Texts seeds;
  for (const auto& capture : filesIn("tests/captures")) {
    Texts lines = split(trim(capture), '\n');
    // What gangline never reads would only slow the fuzzer down.
    for (std::string& line : lines) line = withoutBulk(Json::parse(line)).dump();
    Json owner = Json::parse(lines.front());
    owner["metadata"].update({{"uid", "1"}, {"namespace", "ml"}});
    Json worker = Json::parse(lines.back());
    worker["metadata"]["ownerReferences"] = Json::array({referenceTo(owner)});
    worker["metadata"]["ownerReferences"][0]["controller"] = true;
    const Json request = {{"uid", "2"}, {"operation", "CREATE"}, {"namespace", "ml"}, {"object", worker}};
    lines.back() = owner.dump();
    lines.front() = Json{{"apiVersion", "admission.k8s.io/v1"}, {"request", request}}.dump();
    seeds.push_back(join(lines, "\n") + (lines.size() == 1 ? "\n" + owner.dump() : ""));
  }
  return seeds;
}

/// One text answers every operation, as unknown fields are ignored.
void pluginAnswer(const std::string& input) {
  const Parsed answer{jsonIn(input), {}};
  Scheduler plugin;
  plugin.traits = readDescription(answer.root()).scheduler.value_or(SchedulerTraits());
  plugin.step = {"input", [&](const Gang& gang) { return readContribution(answer.root(), gang); },
                 [&](const char*, const Gang&, const Json&, const auto& read) { read(answer.root()); }};
  PlannerConfig config = configFor("");
  config.scheduler = [&](const std::string& /*name*/) -> const Scheduler& { return plugin; };

  static const Texts workloads = filesIn("examples/kinds");
  const std::string output = rendered(workloads[input.size() % workloads.size()], config);
  try {
    static_cast<void>(rendered(output, configFor("")));
  } catch (const Error& error) {
    require(std::string_view(error.what()).find("not valid YAML") == npos, output + error.what());
  }
  static_cast<void>(readRelease(answer.root(), "ml"));
  static_cast<void>(readResizing(answer.root()));
  const Informant informant;
  Remarks remarks;
  inspect(plugin.step, {}, informant, remarks);
  static_cast<void>(diagnose(plugin, {}, Json::array(), informant));
}

Texts pluginAnswerSeeds() {
  Texts seeds = {
      R"({"options": [{"name": "a", "type": "string", "choices": ["b"]}], "objects": [{"kind": "A", "name": "b"}],
    "scheduler": {"schedulerName": "s", "queueFields": ["/metadata/labels/q"], "groupFields": ["/metadata/labels/g"],
    "groupKind": "G", "groupVersions": ["v1"]}, "finalizers": ["a/b"], "growth": "join", "needs": [{"kind": "Q", "name": "q"}],
    "guarantee": {"level": "whole", "reason": "r"}, "wait": {"cause": "no-room", "message": "m"}, "warnings": ["w"],
    "roles": {"main": {"minimum": 1, "requests": {"cpu": "1"}}}, "reserved": [{"cpu": 1}], "queue": "q",
    "before": [{"apiVersion": "a.b/v1", "kind": "G", "metadata": {"name": "g", "labels": {"a": "b"}}}]})"};
  // Each length is another workload's.
  for (std::size_t padding = 0; padding < 32; ++padding) {
    for (const std::string role : {"main", "worker", "driver"}) {
      Json edits = Json::parse(R"([{"path": "/metadata/labels/g", "value": "x", "mode": "default"},
          {"path": "/spec/containers/0/resources/requests/cpu", "value": "2"},
          {"path": "/spec/volumes/[name=v]/emptyDir", "value": {}}, {"path": "/spec/tolerations/-", "value": {"key": "k"}}])");
      for (Json& edit : edits) edit["role"] = role;
      seeds.push_back(Json{{"edits", edits}}.dump() + std::string(padding, ' '));
    }
  }
  return seeds;
}

Target target(void (*parse)(const std::string&), std::function<Texts()> seeds) {
  const auto run = [parse](const std::string& input) {
    try {
      parse(input);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  return {run, std::move(seeds)};
}

auto given(Texts texts) {
  return [texts = std::move(texts)] { return texts; };
}

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all = {
      {"manifests",
       target(
           manifests,
           [] {
             Texts seeds = filesIn("examples/kinds");
             for (const auto& text : filesIn("examples/kinds")) {
               // Volcano cannot take a TrainJob.
               if (text.find("kind: TrainJob") == npos) seeds.push_back(rendered(text, configFor("")));
             }
             seeds.emplace_back(
                 "a: &a {b: [1, 0x1f, ~, 'c']}\nd: {<<: *a, e: !!str 1}\nf: |+\n  g\n? h\n: \"\\u00e9\"\n");
             return seeds;
           })},
      {"editor", target(editor, given({"a: &a {b: [1, 0x1f, ~, 'c']}  # x\nd: {<<: *a, e: !!str 1}\nf: |+\n  "
                                       "g\n\n# y\ni:\n- j: *a\n  k:\n  - - l\n",
                                       "a:\r\n  b: [\r\n    c,  # x\r\n    {d: }]\r\n  ? e\r\n  : >\r\n    "
                                       "f\r\n  &g h: i\r\nj:\r\n  *g : \"é\"\r\n",
                                       R"({"a": {"b": [1, {}], "c": "d"}})"}))},
      {"quantities", target(quantities, given({"500m 2Gi 1e3", "-1.5Ki +.1n 12E-3", "4611686018427387904"}))},
      {"sizes",
       target(engineSizes,
              given({"spark.executor.memory=4g\nspark.executor.instances=3\nspark.driver.cores: 2\n"
                     "spark.executor.memoryOverheadFactor=0.4\nspark.kubernetes.executor.request.cores=500m\n"
                     "spark.memory.offHeap.enabled=true\nspark.memory.offHeap.size=1\\u0067\n",
                     "parallelism.default=5\ntaskmanager.numberOfTaskSlots=2\nkubernetes.taskmanager.cpu."
                     "amount=1.5\n"
                     "taskmanager.memory.process.size=4096 mb\njobmanager.memory.process.size=2g\n"}))},
      {"kubeconfig", target(kubeconfig, given({R"(current-context: a
contexts: [{name: a, context: {cluster: b, user: c, namespace: d}}]
clusters: [{name: b, cluster: {server: "https://[::1]:6443/x", certificate-authority-data: YQ==, proxy-url: "http://u:p@h:1"}}]
users: [{name: c, user: {as: e, as-groups: [f], as-user-extra: {g: [h]},
  exec: {apiVersion: client.authentication.k8s.io/v1, command: x, args: [z], env: [{name: A, value: b}], interactiveMode: Never}}}]
)"}))},
      {"admission", target(admissionRequest, admissionSeeds)},
      {"record", target(appliedRecord, recordSeeds)},
      {"plugin", target(pluginAnswer, pluginAnswerSeeds)},
  };
  return all;
}

}  // namespace gangline::fuzz
