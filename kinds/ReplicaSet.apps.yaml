kinds:
  ReplicaSet.apps: {like: Deployment.apps}
