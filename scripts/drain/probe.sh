# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A probe makes the plan and prints it. It signals nothing, writes nothing, and runs none of the user's lines.
probe_outcome=probe-passed

probe() {
  local step
  probe_aws
  table_is_fresh=yes
  look
  for step in "${steps[@]}"; do
    probe_step "$step"
  done
  probe_plan top
  probe_uncovered_work
  finish "$probe_outcome"
}

# finding ok|warn|fail|work SUBJECT TEXT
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
  case $aws_answer in
    ok | no-action) finding ok autoscaling "this instance may send heartbeats" ;;
    old-curl) finding "$severity" curl "$aws_reason, so a drain depends on metadata and the dispatcher" ;;
    denied) finding "$severity" autoscaling "a heartbeat was denied; attach the instance policy to the instance's role" ;;
    *) finding "$severity" autoscaling "a heartbeat failed ($aws_reason); check the instance's role, and its route to $endpoint" ;;
  esac
}

probe_step() {
  local step=$1 type=${step_type[$1]}
  if [[ ${seen[step]} ]]; then
    finding ok "$type" "found ${seen[step]}"
  elif [[ ${option[$step.optional]} ]]; then
    finding ok "$type" "found no ${sought[step]}, and the step is optional"
  else
    finding fail "$type" "found no ${sought[step]}; correct the step, or mark it optional"
  fi
  call_if_defined "${type}_probe" "$step"
}

probe_plan() {
  local id
  for id in ${active_children[$1]}; do
    if [[ ${role_of[$id]} == worker ]]; then
      probe_worker "$id"
    elif [[ ${role_of[$id]} == job && ! ${marks[$id.fork]} && ${role_of[$1]} != job && ${trait[${program_of[$id]}.role]} != pause ]]; then
      probe_job "$id"
    fi
    probe_plan "$id"
  done
}

probe_worker() {
  local id=$1 program=${program_of[$1]} treatment="gets ${signal_of[$1]}"
  [[ ${signal_of[$id]} != none ]] || treatment="gets no signal"
  [[ ! ${waits_for_requests[$id]} ]] || treatment+=" once it has no request open"
  if [[ ${trait[$program.idleTitle]} ]]; then
    treatment+=", and is waited for until its title shows that it is idle"
  elif [[ ${signal_of[$id]} != none ]]; then
    treatment+=", and is waited for with its forks until it exits"
  fi
  print_work "$id" "$treatment"
  [[ ${handler_of[$id]} == none ]] || return 0
  if is_behind_front_end "${owner_of[$id]}" && is_listening "$id"; then return 0; fi
  finding warn "${step_type[${owner_of[$id]}]}" "${name_of[$id]} has no handler for ${signal_of[$id]}, which would kill it and end as cut-short; add a handler, or set signal"
}

probe_job() {
  local step=${owner_of[$1]}
  print_work "$1" "gets no signal, and is waited for until it exits"
  [[ ${undecided[$1]} ]] || return 0
  finding warn "${step_type[step]}" "${name_of[$1]} has no handler for ${option[$step.signal]:-TERM}, so it must end by itself, or the drain will not be clean"
}

# print_work ID TREATMENT
print_work() {
  local step=${owner_of[$1]} name=${name_of[$1]#*(} above=${parent_in_plan[$1]} threats=''
  while [[ $above != top ]]; do
    if [[ ${role_of[$above]} == launcher ]]; then
      if is_known_restarter "$above" || may_repeat "$above"; then
        threats+="; ${name_of[$above]} could restart or kill it, and is kept from that"
      else
        threats+="; ${name_of[$above]} launched it, and is not signalled"
      fi
    fi
    above=${parent_in_plan[$above]}
  done
  [[ ! ${unit_of[$1]} ]] || threats+="; ${unit_of[$1]} could restart or kill it, and is kept from that"
  if find_container "${1%:*}"; then threats+="; Docker could restart its container, and is kept from that"; fi
  name=${name%)}
  finding work "${name//[: ]/-}" "covered by step $step (${step_type[step]}); pid ${1%:*}; $2$threats"
}
