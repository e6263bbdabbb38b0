#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace gangline {

/// Compresses texts that resemble each other, such as the objects of one kind. One text compresses poorly
/// alone, so the start of the first is the dictionary for all. It is thread-safe.
class Compressor {
 public:
  struct Block {
    std::string bytes;
    int textSize;
  };

  [[nodiscard]] Block compress(std::string_view text);
  /// The block must be from this Compressor.
  [[nodiscard]] std::string decompress(const Block& block) const;

 private:
  std::once_flag hasDictionary_;
  std::string dictionary_;
};

}  // namespace gangline
