#pragma once

// AdmissionReview v1, in and out.

#include <string>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"

namespace gangline::admission {

struct Review {
  std::string uid;
  std::string operation;
  bool isDryRun = false;
  bool isForSubresource = false;
  Json object;  ///< With the request's namespace.
  Json oldObject;
};

/// Throws Error if it is none.
Review readReview(std::string_view body);

struct Verdict {
  Json patch = {};  ///< A JSON Patch; null for no change.
  std::vector<std::string> warnings = {};
  std::string refusal = {};  ///< Empty if it is admitted.
  bool isTransient = false;  ///< The same request may succeed later.

  static Verdict changing(const Json& object, const Json& changed);
};

std::string writeReview(const std::string& uid, const Verdict& verdict);

}  // namespace gangline::admission
