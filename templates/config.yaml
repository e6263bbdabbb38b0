# Copy to ~/.config/gangline/config.yaml, or pass it with --config. Paths are relative to this file.

# The plugin to use; `gangline plugins list` shows them. `none` applies only templates and steps.
scheduler: volcano

# When the scheduler is installed under another name than its usual one.
#schedulerName: my-volcano

# A plugin that admits gangs before the scheduler places them. `queue` is then that plugin's.
#queueing: kueue

queue: default
#priorityClass: high

# Names for the node labels in --require-topology and its annotation, widest first.
#topology:
#  levels:
#  - {name: block, nodeLabel: example.org/block}
#  - {name: rack, nodeLabel: example.org/rack}

# More plugins, run in this order before the scheduler, and more folders to find them in.
#steps: [cost-labels]
#pluginDirs: [plugins]

# Merged over every pod, and then over one role's.
#podTemplate: pod/no-eviction.yaml
#roles:
#  worker: {podTemplate: pod/gpu-nodes.yaml}

# Each plugin's own options.
#plugins:
#  volcano: {podGroupTemplate: volcano/topology.yaml}
#  yunikorn: {gangSchedulingStyle: Hard, placeholderTimeoutInSeconds: 900}
#  kueue: {integrations: {PyTorchJob: true}}

# Kinds of your own are in kinds.yaml.
