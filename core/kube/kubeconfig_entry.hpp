#pragma once

#include <filesystem>
#include <string>

#include "kube/access.hpp"
#include "manifest/field.hpp"

namespace gangline {

/// A mapping in a kubeconfig. Unlike Field, it never quotes a value in an error: any may be a secret.
class KubeconfigEntry {
 public:
  explicit KubeconfigEntry(Field field);

  [[nodiscard]] bool has(std::string_view key) const { return static_cast<bool>(field_[key]); }
  [[nodiscard]] const Json& json() const { return field_.json(); }
  [[nodiscard]] KubeconfigEntry mapping(std::string_view key) const { return KubeconfigEntry(field_[key]); }
  [[nodiscard]] std::vector<KubeconfigEntry> mappings(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  /// Text that goes into a header, where a line break would start another.
  [[nodiscard]] std::string line(std::string_view key) const;
  /// Relative to the kubeconfig's own folder.
  [[nodiscard]] std::filesystem::path path(std::string_view key) const;
  /// What `KEY-data` holds in base64, or else the file that `KEY` names.
  [[nodiscard]] std::string contents(const std::string& key) const;

  [[noreturn]] void fail(std::string_view key, std::string message) const {
    field_[key].fail(std::move(message));
  }

 private:
  Field field_;
};

/// From an entry of `clusters`.
Endpoint readEndpoint(const KubeconfigEntry& cluster);

/// From an entry of `users`. An exec plugin may ask about the cluster.
Login readLogin(const KubeconfigEntry& user, const KubeconfigEntry& cluster, bool hasTerminal);

}  // namespace gangline
