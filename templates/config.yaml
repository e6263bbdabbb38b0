# Copy to ~/.config/gangline/config.yaml, or pass it with --config. Paths are relative to this file.

# The plugin to use; `gangline plugins list` shows them. `none` applies only templates and steps.
scheduler: volcano

# When the scheduler is installed under another name than its usual one.
#schedulerName: my-volcano

queue: default
#priorityClass: high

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
