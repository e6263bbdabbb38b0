#pragma once

#ifdef GANGLINE_HAS_DECOMMIT_DELAY
#include <mimalloc.h>
#endif

namespace gangline::cli {

/// For a command that runs for long. Otherwise mimalloc keeps what a burst has freed, until the next burst.
inline void returnFreedMemoryAtOnce() {
#ifdef GANGLINE_HAS_DECOMMIT_DELAY
  mi_option_set(mi_option_decommit_delay, 0);
#endif
}

}  // namespace gangline::cli
