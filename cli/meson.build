# So that the binary and its plugins can move together. Meson 1.0 cannot work out a relative path itself.
plugins_from_bindir = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / plugin_install_dir,
  check: true,
).stdout().strip()

# A fifth of a large render is spent allocating. Sanitizers bring their own allocator.
allocator_dep = []
if get_option('b_sanitize') == 'none'
  allocator_dep = meson.get_compiler('cpp').find_library('mimalloc', required: false)
endif

gangline = executable(
  'gangline',
  files(
    'delete.cpp',
    'explain.cpp',
    'fit.cpp',
    'gauges.cpp',
    'gc.cpp',
    'interruption.cpp',
    'main.cpp',
    'narrator.cpp',
    'plugins.cpp',
    'render.cpp',
    'run.cpp',
    'scale.cpp',
    'serve.cpp',
    'status.cpp',
    'status_text.cpp',
    'submit.cpp',
    'terminal.cpp',
  ),
  cpp_args: [
    '-DGANGLINE_VERSION="@0@"'.format(meson.project_version()),
    '-DGANGLINE_PLUGINS_FROM_BINDIR="@0@"'.format(plugins_from_bindir),
  ],
  include_directories: private_includes,
  dependencies: [
    allocator_dep,
    dependency('CLI11', include_type: 'system'),
    dependency('spdlog', include_type: 'system'),
    fmt_dep,
    gangline_dep,
  ],
  install: true,
)
