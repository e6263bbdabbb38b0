kinds:
  AppWrapper.workload.codeflare.dev:
    embeds: {each: spec.components, at: template, nameFrom: template.metadata.name, podSets: podSets}
    suspend: spec.suspend
    ends: {path: status.phase, is: [Succeeded, Failed]}
