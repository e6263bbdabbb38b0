# So that the binary and its plugins can move together. Meson 1.0 cannot work out a relative path itself.
plugins_from_bindir = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / plugin_install_dir,
  check: true,
).stdout().strip()

# A fifth of a large render is spent allocating. Sanitizers bring their own allocator.
allocator_dep = []
if get_option('b_sanitize') == 'none'
  compiler = meson.get_compiler('cpp')
  allocator_dep = [compiler.find_library('mimalloc', required: false)]
  if allocator_dep[0].found() and compiler.has_header_symbol('mimalloc.h', 'mi_option_decommit_delay')
    allocator_dep += declare_dependency(compile_args: '-DGANGLINE_HAS_DECOMMIT_DELAY')
  endif
endif

# What embedded.hpp gives, by the folders that they are from.
embedded_sets = {
  'completion': ['gangline.bash', 'gangline.zsh'],
  'manual': ['head.roff', 'tail.roff'],
  '../templates/plugin': ['job.yaml', 'meson.build', 'render_test.sh', 'starter.cpp', 'starter.yaml'],
  '../templates/plugin-go': ['boundary.c', 'boundary.go', 'boundary.h', 'go.mod', 'protocol.go', 'scheduler.go'],
  '../core/include/gangline': ['plugin.h'],
}
sets = ''
foreach folder, names : embedded_sets
  sets += '{"' + fs.name(folder) + '", {'
  foreach name : names
    sets += '{"' + name + '", R"embedded(' + fs.read(folder / name) + ')embedded"},'
  endforeach
  sets += '}},'
endforeach

gangline = executable(
  'gangline',
  configure_file(input: 'embedded.cpp.in', output: 'embedded.cpp', configuration: {'SETS': sets}),
  files(
    'command_line.cpp',
    'completion.cpp',
    'delete.cpp',
    'explain.cpp',
    'fit.cpp',
    'flags.cpp',
    'gauges.cpp',
    'gc.cpp',
    'interruption.cpp',
    'kinds.cpp',
    'main.cpp',
    'manual.cpp',
    'narrator.cpp',
    'plugins_check.cpp',
    'plugins_list.cpp',
    'plugins_new.cpp',
    'render.cpp',
    'run.cpp',
    'scale.cpp',
    'serve.cpp',
    'status.cpp',
    'status_text.cpp',
    'subcommands.cpp',
    'submit.cpp',
    'suspend.cpp',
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

install_symlink('kubectl-gangline', pointing_to: 'gangline', install_dir: get_option('bindir'))
install_data('completion/kubectl_complete-gangline', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
install_data('completion/gangline.bash', rename: 'gangline', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completion/gangline.zsh', rename: '_gangline', install_dir: get_option('datadir') / 'zsh/site-functions')
if meson.can_run_host_binaries()
  custom_target(
    output: 'gangline.1',
    command: [gangline, '__manual'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
