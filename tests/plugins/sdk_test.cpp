#include <doctest/doctest.h>
#include <gangline/sdk/gang.hpp>

namespace gangline::sdk {

TEST_CASE("the SDK reads the paths that it writes") {
  const Json pod = Json::parse(R"({"metadata": {"labels": {"a/b": "c"}},
      "spec": {"containers": [{"name": "x"}, {"name": "y", "ports": [{"containerPort": 80, "name": "web"}]}]}})");
  CHECK(textAt(pod, label("a/b")) == "c");
  CHECK(textAt(pod, Path("/spec/containers/1/name")) == "y");
  CHECK(textAt(pod, Path("/spec/containers/[name=y]/ports/[containerPort=80]/name")) == "web");
  for (const char* absent :
       {"/spec/containers/2", "/spec/containers/-", "/spec/containers/[name=z]", "/metadata/labels/a~1b/c"}) {
    CHECK(valueAt(pod, Path(absent)).is_null());
  }
}

}  // namespace gangline::sdk
