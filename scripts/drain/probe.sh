# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# Says what a drain would find. It signals nothing and runs none of the user's lines.
probe() {
  probe_outcome=probe-passed
  probe_aws
  for step in "${active[@]}"; do
    probe_step
  done
  finish "$probe_outcome"
}

# finding ok|warn|fail SUBJECT TEXT
finding() {
  print_within "$REPORT_LIMIT" "probe $1 $2: $3"
  [[ $1 != fail ]] || probe_outcome=probe-failed
}

probe_aws() {
  local severity=fail
  ask_about_drain
  if [[ $target_state ]]; then
    severity=warn
    finding ok metadata "the target lifecycle state is $target_state"
  elif [[ $metadata_token ]]; then
    finding warn metadata "it gives no target lifecycle state, so a drain depends on reaching Auto Scaling"
  else
    finding fail metadata "IMDSv2 does not answer; enable the instance's metadata endpoint"
  fi
  case $answer in
    ok | no-action) finding ok autoscaling "this instance may send heartbeats" ;;
    old-curl) finding "$severity" curl "$reason, so a drain depends on metadata and the dispatcher" ;;
    denied) finding "$severity" autoscaling "a heartbeat was denied; attach the instance policy to the instance's role" ;;
    *) finding "$severity" autoscaling "a heartbeat failed ($reason); check the instance's role, and its route to $endpoint" ;;
  esac
}

probe_step() {
  local type=${types[step]}
  "${type}_find"
  if [[ ${pending[step]} ]]; then
    fresh=1
    processes_busy
    seen[step]=${why[step]}
  fi
  if [[ ${seen[step]} ]]; then
    finding ok "$type" "found ${seen[step]}"
  elif [[ ${option[$step.optional]} ]]; then
    finding ok "$type" "found no ${sought[step]}, and the step is optional"
  else
    finding fail "$type" "found no ${sought[step]}; correct the step, or mark it optional"
  fi
  ! defined "${type}_probe" || "${type}_probe"
}
