#include "manifest/base64.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace gangline {

namespace iterators = boost::archive::iterators;

std::string toBase64(std::string_view bytes) {
  using Encoder = iterators::base64_from_binary<iterators::transform_width<std::string_view::iterator, 6, 8>>;
  std::string text(Encoder(bytes.begin()), Encoder(bytes.end()));
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::optional<std::string> fromBase64(std::string text) {
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::size_t digits = text.find_last_not_of('=') + 1;
  if (text.size() % 4 != 0 || text.size() - digits > 2 || text.find('=') < digits) return std::nullopt;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  try {
    std::string bytes(Decoder(text.data()), Decoder(text.data() + text.size()));
    bytes.resize(digits * 6 / 8);  // The decoder reads padding as zeros.
    return bytes;
  } catch (const iterators::dataflow_exception&) {
    return std::nullopt;
  }
}

}  // namespace gangline
