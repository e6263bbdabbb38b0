public_includes = include_directories('include')
private_includes = include_directories('.')

sources_by_folder = {
  'capacity': [
    'amounts', 'demand', 'device_counter', 'device_selector', 'domain_packing', 'domains', 'matching',
    'node_capacity', 'node_rules', 'packing', 'placement', 'pod_filters', 'pod_info', 'quota', 'request',
    'sequencing', 'shortage', 'simulation',
  ],
  'conformance': [
    'behaviour', 'fixtures', 'groups', 'marks', 'minimums', 'outcome', 'schema', 'suite', 'test_bed',
  ],
  'engines': ['flink', 'flink_values', 'parallelism', 'properties', 'sizing', 'spark'],
  'gang': ['devices', 'gang', 'topology'],
  'kinds': [
    'apache_spark', 'application', 'application_steps', 'condition', 'controllers', 'declared', 'embedding',
    'flink_deployment', 'job_set', 'kinds', 'layout', 'layout_roles', 'leader_worker_set', 'operators',
    'pod_recipe', 'pod_template', 'pods', 'ray', 'shipped', 'spark_application', 'spark_pods', 'spelling',
    'train_job', 'workload',
  ],
  'kube': [
    'api_error', 'backoff', 'client', 'compressor', 'credentials', 'event_recorder', 'informer',
    'informer_cache', 'kubeconfig', 'kubeconfig_entry', 'leader_election', 'libcurl', 'owner_chain', 'proxy',
    'reader', 'rest_mapper', 'session', 'snapshot', 'store', 'transport', 'url',
  ],
  'loader': [
    'inquiry', 'load_config', 'plugin', 'plugin_folders', 'plugin_options', 'protocol', 'shared_library',
  ],
  'manifest': [
    'base64', 'differences', 'document', 'error', 'field', 'field_mask', 'field_path', 'files', 'json_lists',
    'json_reader', 'label_selector', 'list_text', 'object_id', 'objects', 'origin', 'stated_value',
    'strategic_merge', 'text', 'tree', 'tree_builder', 'unicode', 'yaml_config_reader', 'yaml_editor',
    'yaml_layout', 'yaml_reader', 'yaml_scalar', 'yaml_splicer', 'yaml_text', 'yaml_tree', 'yaml_writer',
  ],
  'pipeline': [
    'annotations', 'conflicts', 'draft', 'gang_settings', 'identity', 'intake', 'own_topology', 'planner',
    'queueing', 'record', 'tail', 'topology_settings',
  ],
  'pool': [
    'decision', 'executor', 'expectations', 'pod_state', 'pool_controller', 'pool_planner', 'pool_reconciler',
    'pool_record', 'record_cache', 'scale_bounds', 'scaling', 'slow_start', 'worker_pool',
  ],
  'reconcile': [
    'amendment', 'application_record', 'applier', 'client_factory', 'desired', 'diff', 'evidence', 'gang_key',
    'joining', 'marks', 'merge', 'minimum', 'observe', 'owners', 'reconcile', 'release', 'run_state', 'stamp',
    'stored_gang',
  ],
  'render': ['arrange', 'deferred', 'krm', 'print', 'renderer', 'sheet', 'stream', 'stream_warnings'],
  'resources': ['pod_size', 'resource_list'],
  'settings': ['environment', 'settings'],
  'status': [
    'advice', 'conditions', 'devices', 'diagnosis', 'event_log', 'expected_pod', 'fact_cache', 'fit',
    'gang_lister', 'gang_status', 'limits', 'live_gang', 'status', 'trimming', 'usage', 'waits',
  ],
  'submit': [
    'deletion', 'feature_gates', 'gang_lookup', 'gang_names', 'gang_submission', 'gang_suspension',
    'gang_update', 'garbage_collection', 'group_names', 'input', 'inventory', 'launcher', 'node_check',
    'other_objects', 'preflight', 'probe', 'submission', 'suspension', 'update_check', 'wait',
  ],
  'system': ['clock', 'parallel', 'subprocess', 'work_queue'],
  'web': ['certificates', 'connection', 'server'],
  'webhook': [
    'attempts', 'engine_runs', 'exemption', 'flink_run', 'gang_cache', 'gang_reconciler', 'handler',
    'lookups', 'membership', 'metrics', 'outsiders', 'patch_cache', 'pod_patch', 'pod_planner', 'review',
    'role_match', 'serve', 'serve_context', 'spark_run', 'stated_workers', 'stored_gangs', 'tenancy',
    'workload_review',
  ],
}

seldom_busy = ['conformance', 'kube', 'pool', 'reconcile', 'settings', 'status', 'submit', 'system', 'web']

core_deps = [
  dependency('boost', include_type: 'system'),
  dependency('dl'),
  dependency('libcurl', version: '>= 7.84', include_type: 'system').partial_dependency(compile_args: true),
  dependency('liblz4', include_type: 'system'),
  dependency('openssl', version: '>= 3', include_type: 'system'),
  dependency('simdjson', include_type: 'system'),
  dependency('threads'),
  dependency('yaml-0.1', include_type: 'system'),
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
    include_directories: [public_includes, private_includes, kind_files_include],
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
  requires: ['fmt', 'liblz4', 'nlohmann_json', 'openssl', 'simdjson', 'yaml-0.1', 'yaml-cpp'],
  variables: {'plugindir': '${prefix}' / plugin_install_dir},
)
