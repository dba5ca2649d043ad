#!/usr/bin/env bash
# Publishes how many jobs wait in a Sidekiq queue. Run it each minute: publish-queue-length.sh [QUEUE]
# It reads REDIS_URL, as Sidekiq does. Put a password in REDISCLI_AUTH, so that it stays off the command line.
set -euo pipefail
queue=${1:-default}

# redis-cli exits 0 on an error reply. No figure is better than a false 0, which would scale the group in.
length=$(redis-cli -u "${REDIS_URL:-redis://127.0.0.1:6379}" --raw llen "queue:$queue")
if [[ ! $length =~ ^[0-9]+$ ]]; then
  echo "error: Redis did not give the length of queue $queue, but: $length" >&2
  exit 1
fi

# Before version 2.13 the AWS CLI does not read AWS_ENDPOINT_URL by itself.
aws cloudwatch put-metric-data ${AWS_ENDPOINT_URL:+--endpoint-url "$AWS_ENDPOINT_URL"} \
  --namespace Sidekiq --metric-name EnqueuedJobs --dimensions "Queue=$queue" --unit Count --value "$length"
