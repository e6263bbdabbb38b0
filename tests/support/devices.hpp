#pragma once

// The objects of Dynamic Resource Allocation, as YAML documents. The driver is `gpu.example.org`.

#include <string>
#include <vector>

namespace gangline::test {

/// The class `gpu` has all the driver's devices, and `large` those with 80Gi.
std::string deviceClasses();
/// One device for each size, in Gi, called `d0` and so on. `more` is merged over each.
std::string resourceSlice(const std::string& node, const std::vector<int>& sizes,
                          const std::string& more = "{}");
/// `exactly` is the inside of a flow mapping.
std::string claimTemplate(const std::string& name, const std::string& exactly);
/// For a pod's spec.
std::string claiming(const std::string& claimTemplate);

}  // namespace gangline::test
