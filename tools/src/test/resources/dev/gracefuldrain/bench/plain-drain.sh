#!/bin/bash
# The usual hand-made drain, as the baseline: quit nginx, heartbeat every 5 s until it has gone, then complete.
set -eu

# Debian's AWS CLI ignores AWS_ENDPOINT_URL.
lifecycle() {
  aws autoscaling "$@" --endpoint-url "$AWS_ENDPOINT_URL" --region "$AWS_SSM_REGION_NAME" \
    --auto-scaling-group-name "$GROUP" --lifecycle-hook-name "$HOOK" --instance-id "$AWS_SSM_INSTANCE_ID"
}

kill -s QUIT "$NGINX_PID"
while pgrep nginx >/dev/null; do
  lifecycle record-lifecycle-action-heartbeat
  sleep 5
done
lifecycle complete-lifecycle-action --lifecycle-action-result CONTINUE
