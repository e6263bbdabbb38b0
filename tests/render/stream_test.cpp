#include <algorithm>
#include <set>

#include "gangline/renderer.hpp"
#include "manifest/text.hpp"
#include "support/gangline.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

constexpr const char* configMap =
    "apiVersion:   v1  # odd spacing\r\nkind: ConfigMap\r\nmetadata: {name: c}\r\ndata: {a: &x 'b', c: "
    "*x}\r\n";

std::string jsonJob() { return yaml(Manifest{}).dump(1, '\t'); }

bool isDecoration(const std::string& field, const Json& given, bool isRemoved) {
  const bool isRivals = field == "/spec/batchScheduler";
  // Only a template can carry a schedulingGroup, and it must name Spark's container.
  const bool isNewSparkTemplate =
      field.ends_with("/template/spec/containers/0/name") && at(given, field) == "(absent)";
  const bool isNewSubmitter = field.starts_with("/spec/submitterPodTemplate/") &&
                              at(given, "/spec/submitterPodTemplate") == "(absent)";
  return field == Has{"/labels/"} || field == Has{"/annotations/"} || field.ends_with("/schedulerName") ||
         field.ends_with(".scheduler.name") || field == Has{"/schedulingGroup/"} || field == "/spec/queue" ||
         isNewSubmitter || isNewSparkTemplate || (isRemoved && isRivals);
}

/// Fails for a change to anything but labels, annotations, the scheduler's name, group and queue, and a
/// default template.
void checkOnlyDecorated(const std::string& input, const std::string& output) {
  auto given = objectsOf(input);
  auto printed = objectsOf(output);
  std::erase_if(printed, [](const Json& object) {
    return at(object, annotationAt("gangline.dev/applied")) == Has{"createdBy"};
  });
  REQUIRE(printed.size() == given.size());
  for (auto* objects : {&given, &printed}) {  // A user's own group moves ahead of its workload.
    std::ranges::stable_partition(*objects,
                                  [](const Json& object) { return at(object, "/kind") == "PodGroup"; });
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Json before = given[i].flatten();
    const Json after = printed[i].flatten();
    for (const Json* side : {&before, &after}) {
      for (const auto& leaf : side->items()) {
        const std::string& field = leaf.key();
        if (before.value(field, Json()) == after.value(field, Json())) continue;
        CHECK_MESSAGE(isDecoration(field, given[i], !after.contains(field)), field);
      }
    }
  }
}

}  // namespace

TEST_CASE("unchanged documents keep their bytes, and changed ones their comments") {
  const std::string before = "# licence\n---\n--- # note\r\n" + std::string(configMap);
  const std::string after = "---\n{\"apiVersion\": \"v1\",\n \"kind\": \"Secret\"}\n---\n# the end";
  const Rendered rendered = render(
      before + "---\n# Source: job.yaml\n" + std::string(Manifest{}).substr(4) + after, under("volcano"));
  CHECK(rendered.kinds() == "ConfigMap PodGroup Job Secret");
  CHECK(rendered.text.starts_with(before));
  CHECK(rendered.text.ends_with(after));
  CHECK(rendered.text == Has{"---\n# Source: job.yaml\nkind: Job\n"});

  std::string oldMac = "# note\n" + std::string(Manifest{}).substr(4);
  std::ranges::replace(oldMac, '\n', '\r');
  CHECK(render(oldMac, under("kueue")).text.starts_with("# note\rkind: Job\r"));

  const std::string commented = "# my note\n" + render(Manifest{}, under("volcano")).text + "# and another\n";
  CHECK(render(commented, under("volcano")).text == commented);
}

TEST_CASE("a changed document keeps key order, unknown fields and types") {
  const std::string unknown =
      "zeta: {b: 'true', a: '123', mode: 0755, flag: yes, none: null, empty: {}, when: 2024-01-02, text: "
      "\"a\\nb\"}";
  const Json job = render(Manifest{"Job", unknown}, under("yunikorn"))["Job"];
  CHECK(
      at(job, "/spec/zeta") ==
      R"({"b":"true","a":"123","mode":493,"flag":true,"none":null,"empty":{},"when":"2024-01-02","text":"a\nb"})");
  CHECK(job.begin().key() == "kind");
  CHECK(job["spec"].begin().key() == "zeta");
}

TEST_CASE("workloads in Lists are decorated in place") {
  const std::string list = R"({"apiVersion": "v1", "kind": "List", "extra": 1, "items": [)" + jsonJob() +
                           R"(, {"apiVersion": "v1", "kind": "Secret"}]})";
  const Json printed = render(list, under("volcano"))["List"];
  CHECK(Rendered{"", "", printed["items"]}.kinds() == "PodGroup Job Secret");
  CHECK(at(printed, "/extra") == "1");

  Json untyped = yaml(Manifest{});
  untyped.erase("kind");
  untyped.erase("apiVersion");
  const std::string nested =
      R"({"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "batch/v1", "kind": "JobList", "items": [)" +
      untyped.dump() + "]}]}";
  CHECK(Rendered{"", "", render(nested, under("volcano"))["List"]["items"]}.kinds() == "PodGroup Job");
}

TEST_CASE("-o json prints one List, which renders again to itself") {
  const Words flags = under("volcano") + Words{"-o", "json"};
  const Json list = Json::parse(render(configMap + std::string(Manifest{}), flags).text);
  CHECK(at(list, "/apiVersion") + " " + at(list, "/kind") == "v1 List");
  CHECK(canonical(list["items"]) ==
        canonical(Json(render(configMap + std::string(Manifest{}), under("volcano")).objects)));
  CHECK(Json::parse(render("", flags).text)["items"].empty());
}

TEST_CASE("kubectl reads the output for concatenated JSON" * needsKubernetes()) {
  const std::string secret =
      R"({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "\ud83d\ude00\/"}})";
  const std::string plain =
      "{\n\t\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"c\"}}";
  const std::string text = render(plain + plain + secret + jsonJob(), under("volcano")).text;
  const Rendered read{
      "", "", documentsOf(outputOf({"kubectl", "label", "--local", "-f", "-", "x=y", "-o", "json"}, text))};
  CHECK(read.kinds() == "ConfigMap ConfigMap Secret PodGroup Job");
  CHECK(at(read["Secret"], "/stringData/a") == "😀/");
}

TEST_CASE("files, folders and standard input are read in order") {
  const TempDir dir;
  dir.write("d/b.yml", Manifest{"Deployment"});
  dir.write("d/a.json", jsonJob());
  dir.write("d/notes.txt", "not a manifest");
  dir.write("d/sub/c.yaml", Manifest{"Pod"});
  const auto kinds = [&](const Words& flags) {
    return Rendered{
        "", "",
        documentsOf(gangline(Words{"render", "-f", dir.path("d")} + flags + under("kueue"), configMap).out)}
        .kinds();
  };
  CHECK(kinds({"-f", "-"}) == "Job Deployment ConfigMap");
  CHECK(kinds({"-R"}) == "Job Deployment Pod");
}

TEST_CASE("a skipped or unselected workload keeps its bytes") {
  const std::string skipped =
      Manifest{"Job", "parallelism: lots", "annotations: {gangline.dev/skip: 'true'}"};
  const std::string other = Manifest{.name = "other"};
  const std::string chosen = Manifest{.metadata = "labels: {gang: 'yes'}", .name = "chosen"};
  CHECK(render(skipped + other, under("volcano")).text.starts_with(skipped));
  const Rendered rendered = render(other + chosen, under("volcano") + Words{"-l", "gang=yes"});
  CHECK(rendered.text.starts_with(other));
  CHECK(rendered.kinds() == "Job PodGroup Job");
}

TEST_CASE("many documents come out in order, and the first error is the one reported") {
  std::string input;
  for (int i = 0; i < 400; ++i) input += Manifest{.name = "job-" + std::to_string(i)};
  Options options;
  options.scheduler = "volcano";
  options.pluginDirs = {buildPath("plugins")};
  const Renderer renderer(options);
  const auto objects = documentsOf(renderer.render({{"in", input}}).text);
  REQUIRE(objects.size() == 800);
  for (std::size_t i = 0; i < 400; ++i) {
    REQUIRE(at(objects[2 * i + 1], "/metadata/name") == "job-" + std::to_string(i));
  }

  for (int i = 0; i < 400; ++i) {
    input += Manifest{.spec = "parallelism: x", .name = "bad-" + std::to_string(i)};
  }
  CHECK(errorOf([&] { static_cast<void>(renderer.render({{"in", input}})); }) == Has{"in:2005: Job/bad-0:"});
}

TEST_CASE("a rendering adds lines, and keeps comments, quotes, flow style and anchors") {
  const std::string head =
      "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: w   # the nightly run\n  namespace: ml\n";
  const std::string spec = R"(spec:
  # One pod for each shard.
  parallelism: 4

  template:
    spec:
      containers:
        - name: main
          image: 'example/app:1.2'  # keep in step with the base image
          args: [--shards, "4"]
          resources: &size
            requests: {cpu: "1"}
        - name: helper
          resources: *size
)";
  for (const std::string& scheduler : shippedSchedulers()) {
    const std::string text = render(head + spec, under(scheduler)).text;
    CHECK(text == Has{head});
    CHECK(text == Has{spec});
    const std::string windows = render(replaceAll(head + spec, "\n", "\r\n"), under(scheduler)).text;
    CHECK(windows == replaceAll(text, "\n", "\r\n"));
  }
}

TEST_CASE("a List's items are edited in place, and JSON stays JSON") {
  const std::string job =
      "- # the trainer\n  " + replaceAll(trim(std::string(Manifest{}).substr(4)), "\n", "\n  ");
  const std::string list =
      "apiVersion: v1\nkind: List\nitems:\n# first\n- {apiVersion: v1, kind: Secret}  # as it is\n" + job +
      "\n";
  const Rendered rendered = render(list, under("volcano"));
  CHECK(Rendered{"", "", rendered["List"]["items"]}.kinds() == "Secret PodGroup Job");
  CHECK(rendered.text.starts_with(list.substr(0, list.find("- # the trainer"))));
  CHECK(rendered.text == Has{"\n- # the trainer\n  kind: Job\n"});

  const std::string json = render(jsonJob() + "\n", under("kueue")).text;
  CHECK(json == Json::parse(json).dump(1, '\t') + "\n");
}

namespace {

struct DiffSize {
  std::size_t lines = 0;
  std::size_t changedLines = 0;
  std::size_t comments = 0;

  /// Counts the input's lines, and checks that the output has each comment.
  void compare(const std::string& input, const std::string& output) {
    const Words printed = split(output, '\n');
    std::multiset<std::string> left(printed.begin(), printed.end());
    for (const std::string& line : split(input.substr(0, input.find_last_not_of('\n') + 1), '\n')) {
      ++lines;
      changedLines += left.extract(line).empty() ? 1 : 0;
      const auto comment = ("  " + line).find(" #");
      if (comment == npos) continue;
      ++comments;
      CHECK(output == Has{("  " + line).substr(comment + 1)});
    }
  }
};

}  // namespace

TEST_CASE("a large List is edited item by item as a small one is as a whole") {
  const auto job = [](const std::string& name, const std::string& note = "plain") {
    return "# About " + name + ".\n- apiVersion: batch/v1\n  kind: Job\n  metadata:\n    name: " + name +
           "  # Its name.\n    annotations:\n      note: " + note +
           "\n  spec:\n    template:\n      spec:\n        containers:\n        - name: main\n          "
           "args: ['a']\n\n";
  };
  const std::string padding = "# " + std::string(70'000, 'x') + "\n";
  const std::string loosePod =
      "- {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {gangline.dev/gang: g}}, spec: {containers: "
      "[{name: c}]}}\n";
  const std::string other =
      "- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: c}\n  data:\n    text: |+\n      - no item\n  "
      "    # No comment.\n\n";
  const std::string inner =
      "- {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: s}}]}\n";
  const Words lists = {job("a") + other + loosePod + job("b"), job("a") + inner,
                       job("a", "\"one\n- two\"") + job("b"), job("a", "&n shared") + job("b", "*n"),
                       job("a", "'one\nkind: two'")};
  for (const std::string& items : lists) {
    for (const std::string indentation : {"", "  "}) {
      for (const char* lineBreak : {"\n", "\r\n"}) {
        const std::string indented = replaceAll("\n" + items, "\n", "\n" + indentation);
        const std::string small =
            replaceAll("apiVersion: v1\nitems:" + indented.substr(0, indented.rfind('\n')) + "\nkind: List\n",
                       "\n", lineBreak);
        CAPTURE(small);
        const Rendered large = render(replaceAll(padding, "\n", lineBreak) + small, under("volcano"));
        CHECK(canonical(objectsOf(large.text)) == canonical(objectsOf(render(small, under("volcano")).text)));
        for (const char* kept : {"# About a.", "# Its name.", "args: ['a']"}) CHECK(large.text == Has{kept});
        CHECK((large.text == Has{"\r\n"}) == (lineBreak[0] == '\r'));
      }
    }
  }
  CHECK(refusal(padding + "apiVersion: v1\nkind: List\nitems:\n" + job("a") + job("B"), under("volcano")) ==
        Has{":23: Job/B: items[1].metadata.name"});
  CHECK(refusal(padding + "apiVersion: v1\nkind: List\nitems:\n" + job("a") + "- [\n", under("volcano")) ==
        Has{"not valid YAML"});
}

TEST_CASE("every upstream manifest renders under every scheduler, twice the same, losing nothing" *
          needsUpstream() * needsKubernetes()) {
  DiffSize size;
  for (const auto& scheduler : shippedSchedulers()) {
    std::string edited;
    std::vector<Json> planned;
    for (const auto& entry : std::filesystem::directory_iterator(upstream() / "manifests")) {
      if (entry.path().extension() != ".yaml") continue;
      INFO(entry.path().string(), " under ", scheduler);
      const std::string input = readFile(entry.path());
      const auto flags = flagsForUpstream(input, scheduler);
      if (!flags) continue;
      const Rendered rendered = render(input, *flags);
      checkOnlyDecorated(input, rendered.text);
      if (rendered.text != Has{"gangline.dev/"}) CHECK(rendered.text == input);

      size.compare(input, rendered.text);
      // One has a number in an annotation, which kubectl refuses in the input too.
      if (entry.path().filename() == "yunikorn-k8shim__driver.yaml") continue;
      edited += "\n---\n" + rendered.text;
      for (Json& object : objectsOf(gangline(Words{"render", "-o", "json"} + *flags, input).out))
        planned.push_back(std::move(object));
    }
    const auto read = objectsOf(outputOf(
        {"kubectl", "patch", "--local", "-f", "-", "--type=merge", "-p", "{}", "-o", "json"}, edited));
    REQUIRE(read.size() == planned.size());
    for (std::size_t i = 0; i < read.size(); ++i) CHECK(canonical(read[i]) == canonical(planned[i]));
  }
  MESSAGE(size.changedLines, " of ", size.lines, " lines were changed or removed, and ", size.comments,
          " comments were looked for");
  CHECK(size.comments > 0);
  CHECK(size.changedLines * 100 <= size.lines);
}

}  // namespace gangline::test
