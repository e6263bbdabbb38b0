# Plugins see only the SDK, and export only their entry point.
plugin_defaults = {
  'name_prefix': '',
  'include_directories': public_includes,
  'dependencies': json_dep,
  'gnu_symbol_visibility': 'hidden',
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  'link_depends': files('exports.map'),
}

# Declared here, not in their own folders, so that they are built into one folder.
foreach name : ['coscheduling', 'kai', 'koordinator', 'kube-batch', 'kubernetes', 'kueue', 'volcano', 'yunikorn']
  shared_module(
    name,
    name / name + '.cpp',
    install: true,
    install_dir: plugin_install_dir,
    kwargs: plugin_defaults,
  )
  fs.copyfile(name / name + '.yaml', install: true, install_dir: plugin_install_dir)
endforeach

install_data('exports.map', install_dir: data_install_dir)
pkgconfig.generate(
  name: 'gangline-plugin',
  description: 'The SDK for gangline plugins',
  requires: 'nlohmann_json >= 3.11',
  extra_cflags: '-fvisibility=hidden',
  libraries: '-Wl,--version-script=${prefix}' / data_install_dir / 'exports.map',
  variables: {'plugindir': '${prefix}' / plugin_install_dir, 'gangline': '${prefix}' / get_option('bindir') / 'gangline'},
)
