public_includes = include_directories('include')
private_includes = include_directories('.')

sources_by_folder = {
  'admission': [
    'affiliation', 'agenda', 'docket', 'engine_runs', 'examination', 'exemption', 'flink_run', 'journal',
    'kin', 'lineage', 'marks', 'metrics', 'muster', 'provision', 'review', 'reviewer', 'role_match', 'spark_run',
    'stated_workers', 'tenancy', 'treatment', 'upkeep', 'warden', 'webhook', 'workload_review',
  ],
  'capacity': [
    'allowance', 'amounts', 'bid', 'matching', 'node_rules', 'packing', 'placement', 'room', 'shortage', 'trial',
  ],
  'cluster': [
    'api_error', 'client', 'credentials', 'discovery', 'follow', 'kubeconfig', 'kubeconfig_entry', 'lease',
    'proxy', 'session', 'transport', 'url',
  ],
  'conformance': ['conduct', 'outcome', 'specimens', 'suite', 'test_bed'],
  'engines': ['flink', 'flink_values', 'parallelism', 'properties', 'sizing', 'spark'],
  'gang': ['gang'],
  'kinds': [
    'application', 'application_steps', 'controllers', 'declared', 'flink_deployment', 'job_set', 'kinds',
    'kubeflow', 'layout', 'leader_worker_set', 'operators', 'pod_recipe', 'pod_template', 'pods', 'ray',
    'spark_application', 'workload',
  ],
  'launch': [
    'amendment', 'application_record', 'binding', 'checks', 'collection', 'companions', 'compare', 'converge',
    'deletion', 'gang_launch', 'gang_names', 'garbage', 'inventory', 'launcher', 'order', 'outpost',
    'precedent', 'probe', 'site', 'stamp', 'submission', 'teardown', 'usage',
  ],
  'loader': [
    'inquiry', 'load_toolbox', 'plugin', 'plugin_folders', 'plugin_options', 'protocol', 'shared_library',
  ],
  'manifest': [
    'base64', 'differences', 'document', 'error', 'field', 'field_path', 'files', 'json_reader',
    'label_selector', 'object_id', 'objects', 'origin', 'strategic_merge', 'text', 'tree', 'tree_builder',
    'unicode', 'yaml_quirks', 'yaml_reader', 'yaml_scalar', 'yaml_writer',
  ],
  'pipeline': ['conflicts', 'draft', 'identity', 'intake', 'planner', 'record', 'wishes'],
  'pool': [
    'account', 'blueprint', 'decision', 'errands', 'keeper', 'lanes', 'lookout', 'pod_state', 'roster',
    'scaling', 'shift', 'terms', 'worker_pool',
  ],
  'render': ['arrange', 'deferred', 'krm', 'print', 'renderer', 'sheet', 'stream', 'stream_warnings'],
  'resources': ['pod_size', 'quantity', 'resource_list'],
  'settings': ['environment', 'settings'],
  'survey': [
    'assessment', 'census', 'event_log', 'flaws', 'forecast', 'limits', 'live_gang', 'roll_call', 'shelf',
    'snapshot', 'surveyor', 'testimony', 'view', 'waits',
  ],
  'system': ['clock', 'parallel', 'subprocess', 'work_queue'],
  'web': ['certificates', 'connection', 'server'],
}

seldom_busy = ['cluster', 'conformance', 'launch', 'pool', 'settings', 'survey', 'system']

core_deps = [
  dependency('boost', include_type: 'system'),
  dependency('dl'),
  dependency('libcurl', version: '>= 7.84', include_type: 'system'),
  dependency('openssl', version: '>= 3', include_type: 'system'),
  dependency('threads'),
  dependency('yaml-cpp', include_type: 'system'),
  fmt_dep,
  json_dep,
]

# One target for each folder, so that a unity build joins only files whose private names are known to differ.
folders = []
foreach folder, names : sources_by_folder
  sources = []
  foreach name : names
    sources += folder / name + '.cpp'
  endforeach
  folders += static_library(
    folder,
    sources,
    include_directories: [public_includes, private_includes],
    dependencies: core_deps,
    override_options: folder in seldom_busy ? quick_to_compile : [],
  )
endforeach

libgangline = static_library('gangline', link_whole: folders, dependencies: core_deps, install: true)

gangline_dep = declare_dependency(
  link_with: libgangline,
  include_directories: public_includes,
  dependencies: json_dep,
)
meson.override_dependency('gangline', gangline_dep)

install_subdir('include/gangline', install_dir: get_option('includedir'))
pkgconfig.generate(
  name: 'gangline',
  description: 'Puts any Kubernetes workload under any gang scheduler',
  # By name: given the target, Meson would pass on this build's own include paths.
  libraries: ['-L${libdir}', '-lgangline', '-pthread', '-ldl'],
  requires: ['fmt', 'libcurl', 'nlohmann_json', 'openssl', 'yaml-cpp'],
  variables: {'plugindir': '${prefix}' / plugin_install_dir},
)
