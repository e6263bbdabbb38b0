#pragma once

// AdmissionReview v1, in and out.

#include <string>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"

namespace gangline::webhook {

struct AdmissionRequest {
  std::string uid;
  std::string operation;
  bool isDryRun = false;
  bool isForSubresource = false;
  Json object;  ///< With the request's namespace.
  Json oldObject;
};

/// Throws Error if the body is no AdmissionReview.
AdmissionRequest readReview(std::string_view body);

/// Throws Error if the object is beyond the limits in manifest/limits.hpp.
void checkLimits(const Json& object);

struct AdmissionResponse {
  Json patch = {};  ///< A JSON Patch; null for no change.
  std::vector<std::string> warnings = {};
  std::string refusal = {};  ///< Empty if it is admitted.
  bool isTransient = false;  ///< The same request may succeed later.

  static AdmissionResponse changing(const Json& object, const Json& changed);
  static AdmissionResponse changingPod(const Json& received, Json pod);
};

std::string writeReview(const std::string& uid, const AdmissionResponse& answer);

}  // namespace gangline::webhook
