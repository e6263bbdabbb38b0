// Spark's and Flink's own objects, from tests/captures.
#pragma once

#include "cluster/webhook.hpp"
#include "manifest/text.hpp"

namespace gangline::test {

/// The first pod or Deployment, the ConfigMaps, and one worker.
struct Capture {
  std::vector<Json> objects;

  explicit Capture(const std::string& name, const std::string& suffix = "") {
    for (const auto& line : split(trim(readFile(sourcePath("tests/captures/" + name + ".json"))), '\n')) {
      Json& object = objects.emplace_back(Json::parse(line));
      if (suffix.empty()) continue;
      // Another run of the same.
      Json flat = object.flatten();
      for (const auto& field : flat.items()) {
        const bool isOwn = field.key() == "/metadata/name" || field.key().ends_with("/configMap/name") ||
                           field.key().ends_with("/spark-app-selector");
        if (isOwn) object[Json::json_pointer(field.key())] = field.value().get<std::string>() + suffix;
      }
    }
  }

  Json& first() { return objects.front(); }

  void storeFiles(const Sandbox& box, const Json& owner) const {
    for (const Json& object : objects) {
      if (object["kind"] == "ConfigMap") store(box, ownedBy(object, owner));
    }
  }

  [[nodiscard]] Json worker(int index, const Json& owner) const {
    Json pod = objects.back();
    pod["metadata"]["name"] = at(pod, "/metadata/name") + "-" + std::to_string(index);
    return owner.is_null() ? pod : ownedBy(pod, owner);
  }
};

inline Json awaitUngated(const Sandbox& box, const Json& pod) {
  Json latest;
  REQUIRE(eventually([&] {
    latest = Json::parse(box.kubectl({"get", "pod", at(pod, "/metadata/name"), "-o", "json"}));
    return at(latest, "/spec/schedulingGates") != Has{"gangline"};
  }));
  return latest;
}

}  // namespace gangline::test
