# gangline reads this without loading the plugin, to recognise what is meant for this scheduler.
description: "starter: a PodGroup ahead of the pods"
schedulerNames: ["starter"]
keys: [starter.example.org/*]
groupKeys: [starter.example.org/group]
addedKinds: [PodGroup.starter.example.org]
