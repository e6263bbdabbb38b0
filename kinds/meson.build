kind_names = [
  'AppWrapper.workload.codeflare.dev',
  'CronJob.batch',
  'DaskCluster.kubernetes.dask.org',
  'DaskJob.kubernetes.dask.org',
  'DaskWorkerGroup.kubernetes.dask.org',
  'DisaggregatedSet.disaggregatedset.x-k8s.io',
  'JAXJob.kubeflow.org',
  'Job.batch.volcano.sh',
  'MPIJob.kubeflow.org',
  'PaddleJob.kubeflow.org',
  'PyTorchJob.kubeflow.org',
  'RayCronJob.ray.io',
  'RayService.ray.io',
  'ReplicaSet.apps',
  'ScheduledSparkApplication.sparkoperator.k8s.io',
  'SparkCluster.spark.apache.org',
  'TFJob.kubeflow.org',
  'XGBoostJob.kubeflow.org',
]

# The library holds the text, since a program that embeds it may have no folder of plugins. The installed
# files are there to be copied.
kind_texts = ''
foreach name : kind_names
  kind_texts += '{"' + name + '", R"kind(' + fs.read(name + '.yaml') + ')kind"},'
  install_data(name + '.yaml', install_dir: data_install_dir / 'kinds')
endforeach
configure_file(input: 'kind_files.hpp.in', output: 'kind_files.hpp', configuration: {'FILES': kind_texts, 'COUNT': kind_names.length()})
kind_files_include = include_directories('.')
