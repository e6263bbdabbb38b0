executable(
  'gangline-tests',
  files(
    'manifest/names_test.cpp',
    'manifest/strategic_merge_test.cpp',
    'manifest/yaml_test.cpp',
    'resources/pod_size_test.cpp',
    'resources/quantity_test.cpp',
    'support/checks.cpp',
    'support/main.cpp',
    'support/process.cpp',
  ),
  include_directories: private_includes,
  dependencies: [gangline_dep],
  override_options: ['optimization=0'],
)
