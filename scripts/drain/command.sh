# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: lines.sh
# For each step: quieting, resting, asking or idle; and when `idle` was last started, or is next due.
command_stage=() command_time=()

command_find() { found "lines to run, which a probe does not try"; }

command_quiet() {
  [[ ! ${command_stage[step]} ]] || return 0
  command_stage[step]=resting command_time[step]=0
  if recall "$step-command.idle"; then
    command_stage[step]=idle
  elif [[ ${option[$step.quiet]} ]]; then
    step_log "running quiet"
    start_line_once "$step-quiet" $((deadline + 5 - epoch)) "${option[$step.quiet]}"
    command_stage[step]=quieting why[step]="quiet to end"
  fi
}

command_busy() {
  [[ ${command_stage[step]} != quieting ]] || line_is_running "$step-quiet" || quiet_ended
  [[ ${command_stage[step]} != asking ]] || line_is_running "$step-idle" || idle_ended
  if [[ ${command_stage[step]} == resting ]] && ((now >= command_time[step])); then
    if [[ ${option[$step.idle]} ]]; then
      [[ ! -s $STATE/$step-idle.out ]] || mv -f "$STATE/$step-idle.out" "$STATE/$step-idle-before.out"
      # A run that hangs is ended, so that the next can answer.
      start_line "$step-idle" 60 "${option[$step.idle]}"
      command_stage[step]=asking command_time[step]=$now
      [[ ${why[step]} == idle* ]] || why[step]="idle to answer"
    else
      command_stage[step]=idle
    fi
  fi
  [[ ${command_stage[step]} != idle ]]
}

command_unchanged() {
  local name=$step-idle
  [[ ${command_stage[step]} != resting ]] || return 0
  [[ ${command_stage[step]} != quieting ]] || name=$step-quiet
  [[ ! -s $STATE/$name.status ]]
}

quiet_ended() {
  command_stage[step]=resting
  if [[ $line_status == 0 ]]; then
    show_output log "$step-quiet"
  else
    step_problem step-failed "quiet exited with ${line_status:-a signal}"
    show_output report "$step-quiet"
  fi
}

# The pause grows with the run, so that a line that boots an application does not starve the work.
idle_ended() {
  local pause=$((100 + 2 * (now - command_time[step])))
  command_stage[step]=resting command_time[step]=$((now + (pause < 1000 ? pause : 1000)))
  why[step]="idle to exit 0 (it last ${line_status:+exited with }${line_status:-hung})"
  case $line_status in
    0) command_stage[step]=idle; remember "$step-command.idle" yes ;;
    126 | 127) step_problem step-failed "idle could not be run (exit $line_status)" ;;
  esac
}

command_close() {
  kill_line "$step-quiet" && show_output report "$step-quiet"
  kill_line "$step-idle"
  [[ ${command_stage[step]} != idle ]] || return 0
  # The deadline may have cut a run short before it could print.
  if [[ -s $STATE/$step-idle.out ]]; then show_output report "$step-idle"; else show_output report "$step-idle-before"; fi
}
