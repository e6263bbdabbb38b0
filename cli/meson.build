# So that the binary and its plugins can move together. Meson 1.0 cannot work out a relative path itself.
plugins_from_bindir = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / plugin_install_dir,
  check: true,
).stdout().strip()

gangline = executable(
  'gangline',
  files('explain.cpp', 'main.cpp', 'plugins.cpp', 'render.cpp', 'terminal.cpp'),
  cpp_args: [
    '-DGANGLINE_VERSION="@0@"'.format(meson.project_version()),
    '-DGANGLINE_PLUGINS_FROM_BINDIR="@0@"'.format(plugins_from_bindir),
  ],
  include_directories: private_includes,
  dependencies: [gangline_dep, dependency('CLI11', include_type: 'system'), fmt_dep],
  install: true,
)
