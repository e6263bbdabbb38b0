description: "Apache YuniKorn: task groups, whose placeholders hold the nodes"
schedulerNames: [yunikorn]
keys: [yunikorn.apache.org/*]
groupKeys: [yunikorn.apache.org/app-id, applicationId, spark-app-selector]
defaultGroups: [yunikorn-*-autogen, "*-uniqueautogen"]
