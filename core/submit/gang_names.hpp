#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gangline/source.hpp"
#include "manifest/object_id.hpp"
#include "reconcile/client_factory.hpp"

namespace gangline {

/// `NAME` or `KIND/NAME`. The id has no kind if none is given.
ObjectId readGangName(const std::string& text, const std::string& namespaceName, const Kinds& kinds);
std::vector<ObjectId> readGangNames(const std::vector<std::string>& texts, const std::string& namespaceName,
                                    const Kinds& kinds);

/// The gangs that manifests describe, rendered or not. No scheduler need be selected. `onOther` gets the
/// objects that are part of none.
std::vector<ObjectId> gangsDescribedBy(std::vector<Source> sources, const ClientFactory& factory,
                                       const std::function<void(const Parsed&)>& onOther = {});

}  // namespace gangline
