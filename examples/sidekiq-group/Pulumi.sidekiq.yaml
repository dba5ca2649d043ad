config:
  aws:region: eu-west-1

  graceful-drain:environments:
    jobs:
      newGroup:
        # Its instances run Sidekiq, and publish-queue-length.sh each minute.
        launchTemplate: sidekiq-workers
        subnets: [subnet-0123456789abcdef0, subnet-0fedcba9876543210]
        # With no instance left, nothing would publish the metric that brings one back.
        minSize: 1
        maxSize: 20
        scaleOn:
          namespace: Sidekiq
          metric: EnqueuedJobs
          dimensions: {Queue: default}
          scaleOutAbove: 100
          scaleInBelow: 10
      attachPolicyToRole: sidekiq-workers
      timeout: 30m
      steps: [sidekiq]
