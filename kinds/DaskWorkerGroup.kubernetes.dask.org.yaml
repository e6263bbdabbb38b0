kinds:
  # A DaskCluster owns its workers through one of these.
  DaskWorkerGroup.kubernetes.dask.org: {ownerOnly: true}
