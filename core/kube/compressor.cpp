#include "kube/compressor.hpp"

#include <lz4.h>

namespace gangline {
namespace {

/// LZ4 reads the whole dictionary for each text.
constexpr std::size_t mostDictionaryBytes = 4096;

int sizeOf(std::string_view text) { return static_cast<int>(text.size()); }

}  // namespace

Compressor::Block Compressor::compress(std::string_view text) {
  std::call_once(hasDictionary_, [&] { dictionary_ = text.substr(0, mostDictionaryBytes); });
  LZ4_stream_t stream;
  LZ4_loadDict(LZ4_initStream(&stream, sizeof stream), dictionary_.data(), sizeOf(dictionary_));
  std::string room(static_cast<std::size_t>(LZ4_compressBound(sizeOf(text))), '\0');
  const int size = LZ4_compress_fast_continue(&stream, text.data(), room.data(),
                                              static_cast<int>(text.size()), sizeOf(room), 1);
  return {room.substr(0, static_cast<std::size_t>(size)), sizeOf(text)};
}

std::string Compressor::decompress(const Block& block) const {
  std::string text(static_cast<std::size_t>(block.textSize), '\0');
  LZ4_decompress_safe_usingDict(block.bytes.data(), text.data(), sizeOf(block.bytes), block.textSize,
                                dictionary_.data(), sizeOf(dictionary_));
  return text;
}

}  // namespace gangline
