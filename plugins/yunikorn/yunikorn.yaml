description: "Apache YuniKorn: task groups, whose placeholders hold the nodes"
schedulerNames: [yunikorn]
keys: [yunikorn.apache.org/*]
groupKeys: [yunikorn.apache.org/app-id, applicationId, spark-app-selector]
defaultGroups: [yunikorn-*-autogen, "*-uniqueautogen"]
settings:
  yunikorn.apache.org/queue: queue
  queue: queue
  yunikorn.apache.org/task-groups: other
  yunikorn.apache.org/allow-preemption: other
  yunikorn.apache.org/schedulingPolicyParameters: other
