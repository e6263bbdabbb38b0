# One key picks the plugin. Change it to volcano or kueue; the manifests stay as they are.
scheduler: yunikorn
queue: root.default
