# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: processes.sh
follows_requests["process"]=1

process_find() {
  local file=${option[$step.pidFile]} pid
  if [[ $file ]]; then
    sought[step]="running process named by $file"
    read_pid_file "$file" && track "$pid"
  else
    sought[step]="process that matches ${option[$step.match]}"
    track_matching "${option[$step.match]}"
  fi
}

is_regex() {
  [[ '' =~ $1 ]]
  # shellcheck disable=SC2319
  (($? != 2))
}

track_matching() {
  local folder pid
  local -A matching wrapping
  if ! is_regex "$1"; then
    sought[step]="process, since $1 is not an extended regular expression"
    [[ $mode == probe ]] || step_problem step-failed "$1 is not an extended regular expression"
    return
  fi
  for folder in /proc/[1-9]*; do
    pid=${folder#/proc/}
    read_command_line "$pid" && [[ $command_line =~ $1 ]] && ! is_off_limits "$pid" && matching[$pid]=$command_line
  done
  for pid in "${!matching[@]}"; do
    read_stat "$pid" || continue
    command_line=${matching[${stat[1]}]}
    [[ $command_line != "${matching[$pid]}" ]] && is_wrapper "$command_line" && wrapping[${stat[1]}]=1
  done
  for pid in "${!matching[@]}"; do
    [[ ${wrapping[$pid]} ]] || has_worker_above "$pid" || track "$pid"
  done
}

# A pool's children share their parent's command line, and drop their work when they are signalled themselves.
has_worker_above() {
  local id pid
  read_stat "$1" || return 0
  while pid=${stat[1]} && identify "$pid"; do
    [[ ${tracked[$step.$id]} || (${matching[$pid]} && ! ${wrapping[$pid]}) ]] && return 0
  done
  return 1
}

process_quiet() { stop_new_processes "${option[$step.signal]}"; }

process_busy() { processes_busy; }

process_unchanged() { processes_unchanged; }

process_probe() {
  [[ ! ${option[$step.match]} ]] || is_regex "${option[$step.match]}" ||
    finding fail process "match is not an extended regular expression"
}
