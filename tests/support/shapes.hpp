#pragma once

// Gangs in one line, in the notation of the engines' own tables.

#include <string>

#include "gangline/resources.hpp"
#include "support/gangline.hpp"

namespace gangline::test {

/// `(500m, 1024Mi)`, with any other resources after those two.
std::string amountsOf(const ResourceList& resources);

/// `1 x (1, 896Mi) + 2 of 3 x (1, 896Mi) = (3, 2688Mi), 1 first`, from `explain` under Volcano.
std::string shapeOf(const std::string& manifest, const Words& flags = {});

/// An object called `w` in namespace `ml`. `spec` and `metadata` are the insides of flow mappings.
std::string custom(const std::string& apiVersion, const std::string& kind, const std::string& spec,
                   const std::string& metadata = "");

/// A pod template, as a flow mapping, whose one container asks for these amounts.
std::string templateOf(const std::string& cpu, const std::string& memory);

/// A file of examples/kinds, moved to namespace `ml`.
std::string example(const std::string& name);
Words exampleNames();
/// Without the kinds that only some schedulers can take.
Words portableExamples();
/// One of those for each kind that an operator runs.
Words operatorExamples();

}  // namespace gangline::test
