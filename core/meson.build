public_includes = include_directories('include')
private_includes = include_directories('.')

libgangline = static_library(
  'gangline',
  files(
    'manifest/differences.cpp',
    'manifest/document.cpp',
    'manifest/error.cpp',
    'manifest/field.cpp',
    'manifest/field_path.cpp',
    'manifest/files.cpp',
    'manifest/json_reader.cpp',
    'manifest/label_selector.cpp',
    'manifest/origin.cpp',
    'manifest/strategic_merge.cpp',
    'manifest/text.cpp',
    'manifest/tree.cpp',
    'manifest/tree_builder.cpp',
    'manifest/unicode.cpp',
    'manifest/yaml_reader.cpp',
    'manifest/yaml_scalar.cpp',
    'manifest/yaml_writer.cpp',
    'resources/pod_size.cpp',
    'resources/quantity.cpp',
    'resources/resource_list.cpp',
  ),
  include_directories: [public_includes, private_includes],
  dependencies: [
    dependency('boost', include_type: 'system'),
    dependency('dl'),
    dependency('threads'),
    dependency('yaml-cpp', include_type: 'system'),
    fmt_dep,
    json_dep,
  ],
)

gangline_dep = declare_dependency(
  link_with: libgangline,
  include_directories: public_includes,
  dependencies: json_dep,
)
