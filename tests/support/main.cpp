#define DOCTEST_CONFIG_IMPLEMENT
#include <iostream>
#include <string_view>

#include <doctest/doctest.h>

namespace {

/// Prints as doctest does, then names each skipped test and ends with one plain count.
struct Tally final : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_case_skipped(const doctest::TestCaseData& test) override {
    if (!test.m_skip) return;  // Only filtered out.
    ++skipped;
    s << "SKIPPED: " << test.m_name << " (needs " << test.m_description << ")\n";
  }

  void test_run_end(const doctest::TestRunStats& run) override {
    s << run.numAsserts << " assertions\n"
      << run.numTestCasesPassingFilters - run.numTestCasesFailed << " passed, " << run.numTestCasesFailed
      << " failed, " << skipped << " skipped\n";
  }

  int skipped = 0;
};

}  // namespace

DOCTEST_REGISTER_REPORTER("tally", 1, Tally);

int main(int argc, char** argv) {
  doctest::Context context;
  context.addFilter("reporters", "tally");
  context.applyCommandLine(argc, argv);
  return context.run();
}
