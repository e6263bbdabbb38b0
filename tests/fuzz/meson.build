executable(
  'fuzzer', 'libfuzzer.cpp', 'targets.cpp', '../support/process.cpp',
  cpp_args: checkout_defines,
  link_args: '-fsanitize=fuzzer',
  include_directories: [private_includes, include_directories('..')],
  dependencies: gangline_dep,
)
