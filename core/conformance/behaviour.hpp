#pragma once

// How a plugin behaves when it is called. Each function returns what is wrong.

#include "conformance/test_bed.hpp"

namespace gangline::conformance {

/// Each operation gets a valid answer or a refusal.
Findings checkAnswers(const TestBed& bed);
/// The plugin ignores the fields and declines the operations that a later gangline may bring.
Findings checkTolerance(const TestBed& bed);
Findings checkStability(const TestBed& bed);
Findings checkThreads(const TestBed& bed);

/// Returns the plugin's answer for each sample. `isBackwards` reverses the order of the calls, but not of the
/// result.
Json transcriptOf(const TestBed& bed, bool isBackwards);
Findings compareTranscripts(const Json& first, const Json& second);

}  // namespace gangline::conformance
