# shellcheck shell=bash disable=SC2004,SC2034,SC2154
endpoint='' action_form='' aws_answer='' aws_reason='' curl_waits_until=0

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

# signed_post [ACTION]: prints the reply, and then curl's exit code. With no action it waits for one on descriptor 6.
# If none comes, curl gets no URL and sends nothing.
signed_post() {
  local action=$1
  {
    [[ $action ]] || read -r -t 3 -u 6 action || exit
    printf '%s\ndata = "Action=%s&%s"\nurl = "%s/"\n' "$credentials" "$action" "$action_form" "${endpoint%/}"
  } | curl --disable --aws-sigv4 "aws:amz:$AWS_SSM_REGION_NAME:autoscaling" --globoff --config - --silent --show-error \
    --header 'Content-Type: application/x-www-form-urlencoded' --connect-timeout 3 --max-time 5 --write-out ' %{http_code}'
  echo -n " $?"
} 2>&1

# Most of a call's time is curl's own start, so the release's curl starts during the last look. That needs a read that
# can time out.
start_curl_early() {
  [[ $credentials && $mode == drain ]] && ((POLL < 10 && now >= curl_waits_until)) || return 0
  curl_waits_until=$((now + 100))
  exec 6<> <(:)
  # SSM holds a command open while anything has its output.
  exec 7< <(exec 2>&1; signed_post)
}

# Sets aws_reason, and aws_answer: ok, no-action, denied or old-curl, or failed when another try may work.
call_once() {
  local reply status
  if [[ ! $credentials ]] && ! load_credentials; then
    aws_answer=failed aws_reason="instance metadata gave no credentials"
    return
  fi
  if ((now < curl_waits_until)); then
    curl_waits_until=0
    echo "$1" >&6
    IFS= read -r -d '' -u 7 reply
  else
    reply=$(signed_post "$1")
  fi
  status=${reply##* } reply=${reply% *}
  # Only the error's code is kept: the message of a signature error repeats the session token.
  aws_reason="HTTP ${reply##* }"
  [[ ! $reply =~ \<Code\>([A-Za-z0-9.]+)\< ]] || aws_reason=${BASH_REMATCH[1]}
  case $status:$reply in
    [24]:* | 48:*) aws_answer=old-curl aws_reason="this curl cannot sign requests (7.75 and later can)" ;;
    0:*"${1%%&*}Response"*' 200') aws_answer=ok ;;
    0:*'>ValidationError<'*'No active Lifecycle Action found'*) aws_answer=no-action ;;
    0:*'<Code>AccessDenied'*) aws_answer=denied ;;
    0:*' 403' | 0:*'<Code>ExpiredToken'*) aws_answer=failed; forget_credentials ;;
    0:*) aws_answer=failed ;;
    *) aws_answer=failed aws_reason=${reply%%$'\n'*} ;;
  esac
}

# use_answer ANSWER CREDENTIALS: takes over from a call that another process has made.
use_answer() { aws_answer=$1 credentials=$2; }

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
    if [[ $aws_answer != failed ]] || ((pause == 0 || epoch >= give_up)); then break; fi
    sleep_about "$pause"
  done
  case $aws_answer in
    ok) report "Completed the lifecycle action with $RESULT" ;;
    no-action) report "The lifecycle action has already ended" ;;
    *) report "Could not complete the lifecycle action ($aws_reason), so the dispatcher will" ;;
  esac
  [[ $aws_answer == ok ]]
}
