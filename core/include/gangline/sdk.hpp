#pragma once

// The C++ SDK for plugins: headers only, so there is nothing to link. See docs/plugins.md.

#include "gangline/names.hpp"
#include "gangline/sdk/cluster.hpp"
#include "gangline/sdk/dispatch.hpp"
#include "gangline/sdk/gang.hpp"
#include "gangline/sdk/steps.hpp"

/// Exports a Decorator, FeatureStep or Scheduler as this library's plugin. Use it once, outside any
/// namespace.
#define GANGLINE_PLUGIN(Class)                                                                \
  extern "C" const gangline_plugin* gangline_plugin_entry(void) {                             \
    static constexpr gangline_plugin plugin = {sizeof(gangline_plugin), GANGLINE_ABI_VERSION, \
                                               &::gangline::sdk::detail::call<Class>};        \
    return &plugin;                                                                           \
  }
