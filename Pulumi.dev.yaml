config:
  aws:region: ap-northeast-1

  graceful-drain:defaults:
    # On real instances, start with `mode: observe`: an SSM agent can take an hour to notice its new rights.
    timeout: 10m

  graceful-drain:environments:
    # A Beanstalk worker that runs browser tests for hours, as requests through nginx.
    e2e:
      beanstalkEnvironment: e2e-worker-prod
      attachPolicyToRole: aws-elasticbeanstalk-ec2-role
      timeout: 6h
      steps: [beanstalkWorker]

    # A plain group of Sidekiq workers. After 10 minutes an instance goes anyway.
    jobs:
      autoScalingGroup: sidekiq-workers
      attachPolicyToRole: sidekiq-workers
      steps: [sidekiq]

    # Any program that finishes its work and exits on TERM.
    indexer:
      autoScalingGroup: search-indexers
      attachPolicyToRole: search-indexers
      steps:
        - {type: process, pidFile: /run/indexer.pid, signal: TERM}
