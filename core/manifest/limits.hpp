#pragma once

// What gangline refuses to read. docs/workloads.md states the same figures.

#include <cstddef>

namespace gangline::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t inputBytes = 256 * mebibyte;
inline constexpr std::size_t documentBytes = 64 * mebibyte;
inline constexpr std::size_t documents = 1'000'000;
inline constexpr std::size_t nesting = 200;

/// Aliases may add this many times a document's size to it, and never more than `aliasBytes`.
inline constexpr std::size_t aliasGrowth = 200;
inline constexpr std::size_t aliasBytes = 16 * mebibyte;

inline constexpr std::size_t roles = 100;
/// Required, or preferred: one for the gang, and two for each role.
inline constexpr std::size_t topologyConstraints = 2 * roles + 1;
inline constexpr int replicas = 100'000;
/// Lower, because each of these is written out.
inline constexpr int applicationPods = 20'000;

/// In any one mapping or list of an object that the webhook reviews.
inline constexpr std::size_t reviewedEntries = 10'000;
/// Kubernetes' own limit for all of an object's annotations, which it checks only after the webhook has run.
inline constexpr std::size_t annotationBytes = std::size_t{256} << 10U;

}  // namespace gangline::limits
