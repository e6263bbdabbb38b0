#include "render/sheet.hpp"

#include "kinds/kinds.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_reader.hpp"
#include "manifest/yaml_writer.hpp"

namespace gangline {

ObjectId ObjectId::of(const Json& object) {
  return {std::string(apiGroupOf(textAt(object, {"apiVersion"}))), std::string(textAt(object, {"kind"})),
          std::string(textAt(object, {"metadata", "namespace"})),
          std::string(textAt(object, {"metadata", "name"}))};
}

Packed::Packed(const Json& object, Form form)
    : text_(form == Form::yaml ? writeYaml(object) : object.dump()), form_(form) {
  text_.shrink_to_fit();
}

Json Packed::unpack() const { return form_ == Form::yaml ? readYaml(text_) : readTrustedJson(text_); }

bool Packed::isEquivalentTo(const Packed& other) const {
  return text_ == other.text_ || equivalent(unpack(), other.unpack());
}

}  // namespace gangline
