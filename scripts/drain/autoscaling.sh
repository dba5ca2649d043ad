# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# Sets `encoded`.
url_encode() {
  local i byte
  encoded=
  for ((i = 0; i < ${#1}; i++)); do
    byte=${1:i:1}
    if [[ $byte != [A-Za-z0-9._-] ]]; then
      printf -v byte %d "'$byte"
      printf -v byte %%%02X $((byte & 255))
    fi
    encoded+=$byte
  done
}

prepare_calls() {
  local domain=amazonaws.com
  case $AWS_SSM_REGION_NAME in
    cn-*) domain=amazonaws.com.cn ;;
    eusc-*) domain=amazonaws.eu ;;
  esac
  endpoint=${AWS_ENDPOINT_URL_AUTO_SCALING:-${AWS_ENDPOINT_URL:-https://autoscaling.$AWS_SSM_REGION_NAME.$domain}}
  url_encode "$group"
  action_form="Version=2011-01-01&AutoScalingGroupName=$encoded&InstanceId=$AWS_SSM_INSTANCE_ID"
  url_encode "$hook"
  action_form+="&LifecycleHookName=$encoded"
}

signed_post() {
  printf '%s\ndata = "%s"\n' "$credentials" "$1" |
    curl --disable --aws-sigv4 "aws:amz:$AWS_SSM_REGION_NAME:autoscaling" --config - --silent --show-error --globoff \
      --header 'Content-Type: application/x-www-form-urlencoded' --connect-timeout 3 --max-time 5 \
      --write-out ' %{http_code}' "${endpoint%/}/" 2>&1
}

# Sets `reason`, and `answer`: ok, no-action, denied or old-curl, or failed when another try may work.
call_once() {
  local reply status
  if [[ ! $credentials ]] && ! load_credentials; then
    answer=failed reason="instance metadata gave no credentials"
    return
  fi
  reply=$(signed_post "Action=$1&$action_form")
  status=$?
  # Only the error's code is kept: the message of a signature error repeats the session token.
  reason="HTTP ${reply##* }"
  [[ ! $reply =~ \<Code\>([A-Za-z0-9.]+)\< ]] || reason=${BASH_REMATCH[1]}
  case $status:$reply in
    [24]:* | 48:*) answer=old-curl reason="this curl cannot sign requests (7.75 and later can)" ;;
    0:*"${1%%&*}Response"*' 200') answer=ok ;;
    0:*'>ValidationError<'*'No active Lifecycle Action found'*) answer=no-action ;;
    0:*'<Code>AccessDenied'*) answer=denied ;;
    0:*' 403' | 0:*'<Code>ExpiredToken'*) answer=failed credentials='' ;;
    0:*) answer=failed ;;
    *) answer=failed reason=${reply%%$'\n'*} ;;
  esac
}

# Credentials that expired in a long drain are replaced at once.
call_autoscaling() {
  local had=$credentials
  call_once "$1"
  [[ ! $had || $credentials ]] || call_once "$1"
}

send_heartbeat() { call_autoscaling RecordLifecycleActionHeartbeat; }

# When this fails the dispatcher completes the action, so the tries are few.
complete_action() {
  local pause give_up
  read_clock
  give_up=$((epoch + 15))
  for pause in 25 50 100 200 400 0; do
    call_autoscaling "CompleteLifecycleAction&LifecycleActionResult=$RESULT"
    read_clock
    [[ $answer == failed ]] && ((pause && epoch < give_up)) || break
    jitter "$pause"
    nap "$jittered"
  done
  case $answer in
    ok) report "Completed the lifecycle action with $RESULT" ;;
    no-action) report "The lifecycle action has already ended" ;;
    *) report "Could not complete the lifecycle action ($reason), so the dispatcher will" ;;
  esac
  [[ $answer == ok ]]
}
