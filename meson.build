project(
  'gangline',
  'cpp',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'cpp_std=c++20', 'warning_level=3', 'buildtype=plain', 'optimization=2', 'b_ndebug=true',
    'pkgconfig.relocatable=true',
    # Most of a file's time goes to library templates, which a folder's files then share.
    'unity=on', 'unity_size=100',
  ],
)

add_project_arguments('-Wconversion', '-Wshadow', '-Wold-style-cast', language: 'cpp')

# Otherwise position-independent code calls each of its own functions through a table, and inlines none.
add_project_arguments('-fno-semantic-interposition', '-fno-plt', language: 'cpp')

# In units that large GCC otherwise stops inlining, and collects its own garbage too often.
if get_option('unity') == 'on' and meson.get_compiler('cpp').get_id() == 'gcc'
  add_project_arguments('--param=inline-unit-growth=100', '--param=ggc-min-heapsize=786432', language: 'cpp')
endif

# Clang reports libstdc++ 12's own use of a deprecated function at every stable_sort.
if meson.get_compiler('cpp').get_id() == 'clang'
  add_project_arguments('-Wno-deprecated-declarations', language: 'cpp')
endif

# For code in which little of the running time is spent: it compiles in three quarters of the time.
# It is not for cli/, whose copies of shared templates the linker takes first.
quick_to_compile = get_option('optimization') == '2' ? ['optimization=s'] : []

if get_option('fuzzing')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-gline-tables-only', language: 'cpp')
endif

fs = import('fs')
pkgconfig = import('pkgconfig')
plugin_install_dir = get_option('libdir') / 'gangline' / 'plugins'
data_install_dir = get_option('datadir') / 'gangline'

install_data('CHANGELOG.md', 'README.md', install_dir: data_install_dir)
foreach folder : ['docs', 'examples', 'templates']
  install_subdir(folder, install_dir: data_install_dir)
endforeach
# The manual links to the headers, and to the plugins as examples.
install_subdir('core/include', install_dir: data_install_dir / 'core')
install_subdir('plugins', install_dir: data_install_dir, exclude_files: ['exports.map', 'meson.build'])

fmt_dep = dependency('fmt', include_type: 'system')
json_dep = dependency('nlohmann_json', version: '>= 3.11', include_type: 'system')

subdir('kinds')
subdir('core')
subdir('cli')  # Ninja goes in this order, and the plugins fill the other core while this large unit compiles.
subdir('plugins')

checkout_defines = [
  '-DGANGLINE_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  '-DGANGLINE_BUILD_DIR="@0@"'.format(meson.project_build_root()),
]
if get_option('fuzzing')
  subdir('tests/fuzz')
endif
if get_option('tests')
  subdir('examples/embedding')
  subdir('examples/plugins')
  subdir('tests')
endif
