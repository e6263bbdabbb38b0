#include "support/gangline.hpp"

#include <algorithm>
#include <stdexcept>

#include "manifest/text.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

constexpr const char* container =
    "containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]";

std::string mapping(Words parts) {
  std::erase(parts, "");
  return "{" + join(parts) + "}";
}

std::string escaped(std::string key) {
  if (const auto slash = key.find('/'); slash != std::string::npos) key.replace(slash, 1, "~1");
  return key;
}

std::string succeeding(const Words& arguments, const std::string& input, std::string* warnings = nullptr) {
  const Outcome outcome = gangline(arguments, input);
  if (outcome.status != 0) {
    throw std::runtime_error("exit " + std::to_string(outcome.status) + ": " + outcome.err);
  }
  if (warnings != nullptr) *warnings = outcome.err;
  return outcome.out;
}

}  // namespace

std::string sourcePath(const std::string& relative) { return GANGLINE_SOURCE_DIR "/" + relative; }
std::string buildPath(const std::string& relative) { return GANGLINE_BUILD_DIR "/" + relative; }

Words ganglineCommand(const Words& arguments, const Words& variables) {
  Words settings = variables.empty() ? Words{"GANGLINE_CONFIG=/dev/null"} : variables;
  for (const char* name : {"ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    settings.push_back(name + ("=" + environment(name)));
  }
  return Words{"env", "-i"} + settings + Words{buildPath("cli/gangline")} + arguments;
}

Outcome gangline(const Words& arguments, const std::string& input, const Words& variables) {
  return run(ganglineCommand(arguments, variables), input);
}

Words under(const std::string& scheduler) { return {"--scheduler", scheduler, "--queue", "team"}; }
Words shippedSchedulers() {
  return {"coscheduling", "kai", "koordinator", "kube-batch", "kubernetes", "kueue", "volcano", "yunikorn"};
}

Words installableSchedulers() {
  Words names = shippedSchedulers();
  std::erase(names, "kubernetes");
  return names;
}

const Json& Rendered::operator[](const std::string& kind) const {
  const auto isOfKind = [&](const Json& object) { return at(object, "/kind") == kind; };
  if (std::ranges::count_if(objects, isOfKind) != 1) {
    throw std::runtime_error("not one " + kind + " in: " + kinds());
  }
  return *std::ranges::find_if(objects, isOfKind);
}

std::string Rendered::kinds() const {
  Words names;
  for (const auto& object : objects) names.push_back(at(object, "/kind"));
  return join(names, " ");
}

Rendered render(const std::string& input, const Words& flags) {
  Rendered result;
  result.text = succeeding(Words{"render"} + flags, input, &result.warnings);
  result.objects = documentsOf(result.text);
  const std::string again = succeeding(Words{"render"} + flags, result.text);
  if (again != result.text) {
    throw std::runtime_error("a second render changed\n" + result.text + "\ninto\n" + again);
  }
  return result;
}

std::optional<Words> flagsForUpstream(const std::string& input, const std::string& scheduler) {
  Words flags = under(scheduler);
  std::string errors = gangline(Words{"render"} + flags, input).err;
  if (errors == Has{"pass --overwrite"}) {
    flags.emplace_back("--overwrite");
    errors = gangline(Words{"render"} + flags, input).err;
  }
  const bool isRefusedByName =
      errors == Has{"cannot be carried over"} || errors == Has{"shutdownAfterJobFinishes"} ||
      errors == Has{"always makes a group for volcano"} || errors == Has{"so state it in the runtime"} ||
      errors == Has{"has a podGroupPolicy"} || errors == Has{"requires the topology"} ||
      errors == Has{"cannot require the topology"};
  return isRefusedByName ? std::nullopt : std::optional(flags);
}

Json explain(const std::string& input, const Words& flags) {
  return Json::parse(succeeding(Words{"explain", "-o", "json"} + flags, input)).at(0);
}

std::string refusal(const std::string& input, const Words& flags, int status) {
  const Outcome outcome = gangline(Words{"render"} + flags, input);
  if (outcome.status != status || !outcome.out.empty()) {
    throw std::runtime_error("exit " + std::to_string(outcome.status) + ": " + outcome.err + outcome.out);
  }
  return outcome.err;
}

Manifest::operator std::string() const {
  const bool isJob = kind == "Job" || kind == "CronJob";
  const std::string own = mapping({"name: " + name, "namespace: ml", metadata});
  const std::string pod = mapping({container, isJob ? "restartPolicy: Never" : "", podSpec});
  const std::string head = "---\nkind: " + kind + "\nmetadata: " + own + "\napiVersion: ";
  if (kind == "Pod") return head + "v1\nspec: " + pod + "\n";

  const std::string podMeta = podMetadata.empty() && !isJob ? "labels: {app: " + name + "}" : podMetadata;
  const std::string selector = isJob ? "" : "selector: {matchLabels: {app: " + name + "}}";
  const std::string body =
      mapping({spec, selector, "template: " + mapping({"metadata: {" + podMeta + "}", "spec: " + pod})});
  if (kind == "CronJob") {
    return head + "batch/v1\nspec: {schedule: '@daily', jobTemplate: {spec: " + body + "}}\n";
  }
  return head + (isJob ? "batch/v1" : "apps/v1") + "\nspec: " + body + "\n";
}

std::string application(const Words& roles) {
  std::string text =
      "---\napiVersion: gangline.dev/v1\nkind: Application\nmetadata: {name: w, namespace: ml}\nspec:\n  "
      "roles:\n";
  for (const auto& role : roles) {
    text += "  - " + mapping({role, std::string("template: {spec: {") + container + "}}"}) + "\n";
  }
  return text;
}

std::string labelAt(std::string key) { return "/metadata/labels/" + escaped(std::move(key)); }
std::string annotationAt(std::string key) { return "/metadata/annotations/" + escaped(std::move(key)); }

}  // namespace gangline::test
