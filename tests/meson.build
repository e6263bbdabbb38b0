subdir('fixtures')
subdir('simulation')

web_server = declare_dependency(
  link_with: static_library(
    'web_server', 'support/web_server.cpp',
    include_directories: [public_includes, private_includes], override_options: ['optimization=0'],
  ),
  include_directories: include_directories('.'),
  dependencies: [dependency('openssl', include_type: 'system'), dependency('threads')],
)

executable('large-cluster', '../benchmarks/large_cluster.cpp', dependencies: [fmt_dep, gangline_dep, web_server])

tests_by_folder = {
  'capacity': ['domains_test', 'packing_test'],
  'cli': ['commands_test', 'docs_test', 'layers_test', 'needs_test', 'plugins_test'],
  'cluster': [
    'acceptance_test', 'access_test', 'api_server_test', 'apply_test', 'arena', 'checks_test', 'cleanup_test',
    'cluster', 'discovery_test', 'faults_test', 'fit_test', 'manual_test', 'more_kinds_test', 'native_test',
    'operators_test', 'rbac_test', 'real_engines_test', 'run_test', 'sandbox', 'serve_engines_test',
    'serve_lifecycle_test', 'serve_operations_test', 'serve_test', 'serve_topology_test',
    'serve_upgrade_test', 'status_test', 'submit_test', 'tenants_test', 'webhook', 'worker_pool_test',
    'workers',
  ],
  'engines': ['sizing_test'],
  'fuzz': ['libfuzzer', 'replay_test', 'targets'],
  'installed': ['installed_test'],
  'kinds': [
    'application_test', 'controllers_test', 'declared_test', 'flink_test', 'layouts_test', 'pod_recipe_test',
    'ray_test', 'spark_test', 'train_job_test',
  ],
  'kube': ['client_test', 'controller_test', 'informer_test', 'kubeconfig_test', 'store_test'],
  'loader': ['boundary_test', 'loader_test'],
  'manifest': ['json_lists_test', 'names_test', 'strategic_merge_test', 'yaml_editor_test', 'yaml_test'],
  'pipeline': ['conflicts_test', 'own_settings_test', 'record_test', 'templates_test'],
  'plugins': [
    'driver_first_test', 'koordinator_test', 'kubernetes_test', 'kueue_test', 'pod_group_test',
    'queueing_test', 'sdk_test', 'tail_test', 'topology_test', 'volcano_test', 'yunikorn_test',
  ],
  'pool': ['pool_reconciler_test', 'pool_record_test', 'simulation_test'],
  'reconcile': ['amendment_test', 'desired_test', 'diff_test', 'races_test', 'stored_test'],
  'render': ['packagers_test', 'stream_test'],
  'resources': ['pod_size_test', 'quantity_test'],
  'settings': ['settings_test'],
  'status': ['accelerators_test', 'fit_test', 'scene', 'status_test'],
  'support': [
    'checks', 'devices', 'fake_api', 'gangline', 'interleaving', 'manual', 'needs', 'planner', 'process',
    'shapes',
  ],
  'webhook': ['decisions_test', 'model_test', 'parts_test'],
}

test_defaults = {
  'cpp_args': checkout_defines,
  'include_directories': private_includes,
  'dependencies': [gangline_dep, web_server],
  'override_options': ['optimization=0', 'unity_size=12'],
}

# Each unit pays anew for the JSON templates, so the small folders share a target, and their private names must differ.
sources_by_suite = {}
foreach folder, names : tests_by_folder
  suite = folder in ['cluster', 'support'] ? folder : 'local'
  foreach name : names
    sources_by_suite += {suite: sources_by_suite.get(suite, []) + [folder / name + '.cpp']}
  endforeach
endforeach

suites = []
foreach suite, sources : sources_by_suite
  suites += static_library(suite, sources, kwargs: test_defaults)
endforeach

executable('gangline-tests', 'support/main.cpp', link_whole: suites, link_with: simulation, kwargs: test_defaults)
