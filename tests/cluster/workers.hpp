#pragma once

// An Application's pods, as kubectl and a kubelet would deal with them.

#include "cluster/sandbox.hpp"

namespace gangline::test {

/// Those that have neither ended nor been deleted, by name.
std::map<std::string, Json> livePods(const Sandbox& box);
Words namesOf(const std::map<std::string, Json>& pods);

/// The host name of each, in order: `w-r-0 w-r-1`.
std::string hostsIn(const Sandbox& box);
/// The same for the first `count` of role `r`.
std::string firstHosts(int count);

/// `status` is the inside of a JSON object.
void patchStatus(const Sandbox& box, const std::string& pod, const std::string& status);
void setPhase(const Sandbox& box, const std::string& pod, const std::string& phase);
void bindToNode(const Sandbox& box, const std::string& pod);

/// Of the Volcano group: `minMember 4, cpu 4`.
std::string minimumIn(const Sandbox& box);

/// What `read` gives once that is `expected`, or else after a minute.
std::string settled(const std::string& expected, const std::function<std::string()>& read);

/// `gangline run`, with short times.
Words runCommand(const Sandbox& box, const Words& flags);

}  // namespace gangline::test

/// Waits until the expression has that text.
#define REQUIRE_SOON(expression, expected) \
  REQUIRE(::gangline::test::settled(expected, [&] { return std::string(expression); }) == (expected))
