# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: lines.sh
# For each step, the stage is quieting, resting, asking or idle. The time is when `idle` last started, or is next due.
command_stage=() command_time=() idle_answer=() quiet_run=()

command_find() { found "$1" "lines to run, which a probe does not try"; }

user_is_missing() { [[ ${option[$1.user]} ]] && ! id -- "${option[$1.user]}" >/dev/null 2>&1; }

command_quiet() {
  local step=$1
  [[ ! ${command_stage[step]} ]] || return 0
  command_stage[step]=resting command_time[step]=0 quiet_run[step]=$step-quiet
  if recall "$step-command.idle"; then
    command_stage[step]=idle
  elif user_is_missing "$step"; then
    command_stage[step]=idle
    step_problem "$step" step-failed "there is no user ${option[$step.user]}, so its lines were not run"
  elif [[ ${option[$step.quiet]} ]] && ! before_change line "$step"; then
    command_stage[step]=idle
  elif [[ ${option[$step.quiet]} ]]; then
    follow_line_of_a_quiet "$step"
    step_log "$step" "running quiet"
    start_line_once "${quiet_run[step]}" $((deadline + 5 - epoch)) "${option[$step.quiet]}" "${option[$step.user]}"
    command_stage[step]=quieting
  fi
}

# A line that a quiet has run, and that no resume has undone, is not run again.
follow_line_of_a_quiet() {
  local file
  for file in "$state_root/$QUIET_FOLDER"/*.line; do
    if [[ -f $file && $(<"$file") == "$(printf %s "${option[$1.quiet]}")" ]]; then quiet_run[$1]=../$QUIET_FOLDER/${file##*/}; fi
  done
}

command_busy() {
  local step=$1
  if [[ ${command_stage[step]} == quieting ]] && ! line_is_running "${quiet_run[step]}"; then quiet_ended "$step"; fi
  if [[ ${command_stage[step]} == asking ]] && ! line_is_running "$step-idle"; then idle_ended "$step"; fi
  if [[ ${command_stage[step]} == resting && ! $in_last_call ]] && ((now >= command_time[step])); then ask_idle "$step"; fi
  case ${command_stage[step]} in
    idle) return 1 ;;
    quieting) waiting_for "$step" "quiet to end" && watch line_has_no_status "${quiet_run[step]}" ;;
    asking) waiting_for "$step" "idle to ${idle_answer[step]:-answer}" && watch line_has_no_status "$step-idle" ;;
    resting) waiting_for "$step" "idle to ${idle_answer[step]:-answer}" && watch true ;;
  esac
}

ask_idle() {
  local step=$1
  if [[ ! ${option[$step.idle]} ]]; then
    command_stage[step]=idle
    return
  fi
  [[ ! -s $state/$step-idle.out ]] || mv -f "$state/$step-idle.out" "$state/$step-idle-before.out"
  # A run that hangs is ended, so that the next can answer.
  start_line "$step-idle" 60 "${option[$step.idle]}" "${option[$step.user]}"
  command_stage[step]=asking command_time[step]=$now
}

quiet_ended() {
  command_stage[$1]=resting
  if [[ $line_status == 0 ]]; then
    show_output log "${quiet_run[$1]}"
  else
    step_problem "$1" step-failed "quiet exited with ${line_status:-a signal}"
    show_output report "${quiet_run[$1]}"
  fi
}

# The pause grows with the run, so that a line that boots an application does not starve the work.
idle_ended() {
  local step=$1 pause=$((100 + 2 * (now - command_time[$1])))
  command_stage[step]=resting command_time[step]=$((now + (pause < 1000 ? pause : 1000)))
  idle_answer[step]="exit 0 (it last ${line_status:+exited with }${line_status:-hung})"
  case $line_status in
    0) command_stage[step]=idle; remember "$step-command.idle" yes ;;
    126 | 127) step_problem "$step" step-failed "idle could not be run (exit $line_status)" ;;
  esac
}

command_close() {
  local step=$1
  kill_line "${quiet_run[step]}" && show_output report "${quiet_run[step]}"
  kill_line "$step-idle"
  [[ ${command_stage[step]} != idle ]] || return 0
  # The deadline may have cut a run short before it could print.
  if [[ -s $state/$step-idle.out ]]; then show_output report "$step-idle"; else show_output report "$step-idle-before"; fi
}

command_probe() {
  if user_is_missing "$1"; then finding fail command "there is no user ${option[$1.user]}; correct the step's user"; fi
}
