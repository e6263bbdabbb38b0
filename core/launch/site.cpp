#include "launch/site.hpp"

#include "manifest/text.hpp"

namespace gangline {

bool MissingRights::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::denied) throw;
    const std::scoped_lock lock(mutex_);
    rights_.insert(error.missingRight());
    return false;
  }
}

std::optional<Diagnostic> MissingRights::warning(const std::string& consequence) const {
  const std::scoped_lock lock(mutex_);
  if (rights_.empty()) return std::nullopt;
  return Diagnostic{consequence + ", since you may not " + join({rights_.begin(), rights_.end()})};
}

}  // namespace gangline
