project('starter', 'cpp', default_options: ['cpp_std=c++20', 'warning_level=3'])

sdk = dependency('gangline-plugin')
gangline = find_program(sdk.get_variable('gangline'))

# `meson install` puts both files beside the plugins that came with gangline.
plugin_dir = sdk.get_variable('plugindir')
plugin = shared_module('starter', 'starter.cpp', name_prefix: '', dependencies: sdk, install: true, install_dir: plugin_dir)
configure_file(input: 'starter.yaml', output: '@PLAINNAME@', copy: true, install_dir: plugin_dir)

test('conformance', gangline, args: ['plugins', 'check', plugin])
test('render', find_program('bash'), args: [files('render_test.sh'), gangline.full_path(), plugin])
