# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Nothing is touched without evidence that this instance is going. instance_fate is `going`, or the outcome to leave with.
instance_fate='' evidence=''

# seek_evidence COMMAND: the questions wait for curl, so another process asks them while this one runs the command.
seek_evidence() {
  local value answers=()
  {
    "$1"
    while IFS= read -r -d '' value; do answers+=("$value"); done
  } < <(
    ask_until_answered
    printf '%s\0' "$instance_fate" "$evidence" "$aws_answer" "$credentials" "$deadline"
  )
  instance_fate=${answers[0]:-no-witness} evidence=${answers[1]:-the process that asked for evidence was killed}
  use_answer "${answers[2]}" "${answers[3]}"
  shorten_deadline "${answers[4]:-$deadline}"
}

ask_until_answered() {
  local pause
  for pause in 50 150 0; do
    "ask_about_$mode"
    if [[ $instance_fate != no-witness ]] || ((pause == 0)); then return; fi
    sleep_about "$pause"
  done
}

ask_about_drain() {
  forget_credentials
  send_heartbeat
  case $aws_answer:$target_state in
    no-action:*) instance_fate=not-terminating evidence="hook $hook holds no lifecycle action for this instance" ;;
    *:Warmed:Running | *:Warmed:Hibernated)
      instance_fate=skipped evidence="this instance is bound for $target_state, and would come back quiet" ;;
    ok:*) instance_fate=going evidence="Auto Scaling holds this instance" ;;
    *:Terminated | *:Warmed:Stopped)
      instance_fate=going
      evidence="Auto Scaling could not be asked ($aws_reason), but instance metadata says $target_state" ;;
    *)
      instance_fate=no-witness
      evidence="Auto Scaling could not be asked ($aws_reason), and instance metadata says ${target_state:-nothing}" ;;
  esac
}

# EC2 takes a spot instance on time whatever the hook does, so the last call has to fit in before.
ask_about_spot() {
  local taken
  forget_credentials
  read_metadata spot/instance-action
  instance_fate=no-witness evidence="instance metadata could not be asked for a spot notice"
  if [[ ${metadata[0]} == *' 404' ]]; then
    instance_fate=not-terminating evidence="instance metadata has no spot notice"
  elif json_field action "${metadata[0]}" && [[ $json_value == hibernate ]]; then
    instance_fate=not-terminating evidence="this spot instance will hibernate, and would come back quiet"
  elif json_field time "${metadata[0]}" && taken=$(date --date="$json_value" +%s); then
    instance_fate=going evidence="EC2 takes this spot instance at $json_value"
    shorten_deadline $((taken - LAST_CALL - SPOT_SLACK))
  fi
}
