#include "render/sheet.hpp"

#include "kinds/kinds.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/tree.hpp"

namespace gangline {

ObjectId ObjectId::of(const Json& object) {
  return {std::string(apiGroupOf(textAt(object, {"apiVersion"}))), std::string(textAt(object, {"kind"})),
          std::string(textAt(object, {"metadata", "namespace"})),
          std::string(textAt(object, {"metadata", "name"}))};
}

Packed::Packed(const Json& object) : text_(object.dump()) { text_.shrink_to_fit(); }

Json Packed::unpack() const { return readTrustedJson(text_); }

bool Packed::isEquivalentTo(const Packed& other) const {
  // The order of keys does not change the length.
  return text_.size() == other.text_.size() && (text_ == other.text_ || equivalent(unpack(), other.unpack()));
}

void Item::become(const Json& result) {
  Packed packed(result);
  if (packed.isEquivalentTo(object)) return;
  object = std::move(packed);
  fate = Fate::changed;
}

}  // namespace gangline
