kinds:
  CronJob.batch:
    lifetime: recurring
    embeds: {kind: Job.batch, at: spec.jobTemplate}
    suspend: spec.suspend
