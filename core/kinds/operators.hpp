#pragma once

// What the readers of operators' kinds share.

#include <string>
#include <string_view>

#include "engines/sizing.hpp"
#include "kinds/workload.hpp"

namespace gangline {

/// Starts a workload whose roles come from recipes.
Workload beginOperated(Parsed object, Lifetime lifetime);

/// A role whose pods are all needed. `name` may be any text.
Role roleOf(std::string_view name, int replicas, std::string counting);

/// For pods that come from one template, which the manifest must have.
PodRecipe recipeOfRequired(const Field& podTemplate);

/// Composes, checks and sizes the role's pod.
void addRole(Workload& workload, Role role, PodRecipe recipe);

/// Like `addRole`, for pods whose main container, `recipe.engineContainer`, is built by Spark or Flink.
void addEngineRole(Workload& workload, std::string_view name, EnginePods pods, PodRecipe recipe);

/// The product of two counts. `blamed` is where the user can lower it.
int timesCount(int count, int factor, const Field& blamed);

/// For an operator that makes so many copies of the role. An absent count is 1.
void multiplyRole(Role& role, const Field& copies);

/// Refuses a quoted number, as the API server would once the objects before the workload have been created.
void checkWholeNumbers(std::initializer_list<Field> fields);

/// Notes `field`, if the manifest has it, as a request for the operator's own gang.
void noteOwnGang(Workload& workload, const Field& field);

/// Like `noteOwnGang`, for a Job's spec, where `gang: {}` is such a request.
void noteJobsOwnGang(Workload& workload, const Field& spec);

/// Notes the tail of a Job that has more completions than it runs at once.
void noteJobsTail(Workload& workload, const Field& spec);

/// `resources` that ask for these amounts, and are limited to them.
Json resourcesOf(std::string_view cpu, std::string_view memory);

/// Records that the operator adds a container to the pods' `list`, so that its resources count towards their
/// size.
void addOperatorsContainer(PodRecipe& recipe, const char* list, std::string name, Json resources);

/// Records that the operator sets the pods' field `inPod` to `value`, whatever their templates say. Does
/// nothing if the manifest has no such value.
void fixField(PodRecipe& recipe, FieldPath inPod, const Field& value);

}  // namespace gangline
