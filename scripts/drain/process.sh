# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: wrappers.sh
follows_requests["process"]=1
declare -A spared

process_find() {
  local file=${option[$step.pidFile]} pid
  if [[ $file ]]; then
    sought[step]="running process named by $file"
    read_pid_file "$file" && track_worker "$pid"
  else
    sought[step]="process that matches ${option[$step.match]}"
    track_matching "${option[$step.match]}"
  fi
}

track_worker() {
  local id
  ! is_off_limits "$1" && identify "$1" || return 0
  if [[ ! ${tracked[$step.$id]} || ${spared[$id]} ]] && track_wrapped "$1"; then spare "$1"; else track "$1"; fi
}

# spare PID [naming]: a wrapper is waited for, since it may have more to do after its program, but never signalled.
# Under one that matches by naming its program, only what matches is signalled.
spare() {
  local id
  identify "$1" || return 0
  spared[$id]=${2:-opaque}
  [[ $mode == probe ]] || once "$id.${option[$step.signal]}"
  track "$1"
}

is_regex() {
  [[ '' =~ $1 ]]
  # shellcheck disable=SC2319
  (($? != 2))
}

track_matching() {
  local folder pid parent
  local -A matching launching
  if ! is_regex "$1"; then
    sought[step]="process, since $1 is not an extended regular expression"
    [[ $mode == probe ]] || step_problem step-failed "$1 is not an extended regular expression"
    return
  fi
  for folder in /proc/[1-9]*; do
    pid=${folder#/proc/}
    read_command_line "$pid" && [[ $command_line =~ $1 ]] && ! is_off_limits "$pid" && matching[$pid]=$command_line
  done
  # A launcher matches through its program's name. One that would simply die of the signal gets it after that program.
  for pid in "${!matching[@]}"; do
    read_stat "$pid" && parent=${stat[1]} && [[ ${matching[$parent]} && ${matching[$parent]} != "${matching[$pid]}" ]] || continue
    if is_wrapper "$parent"; then
      spare "$parent" naming
    elif ! catches_signal "$parent"; then
      launching[$parent]=1
    fi
  done
  for pid in "${!matching[@]}"; do
    [[ ${launching[$pid]} ]] || has_worker_above "$pid" && continue
    identify "$pid" && [[ ${spared[$id]} == naming ]] || track_worker "$pid"
  done
}

# A pool's children share their parent's command line, and drop their work when they are signalled themselves. So do
# a wrapper's subshells.
has_worker_above() {
  local id pid
  read_stat "$1" || return 0
  while pid=${stat[1]} && identify "$pid"; do
    if [[ ${spared[$id]} ]]; then
      [[ ${matching[$pid]} != "${matching[$1]}" ]] || return 0
    elif [[ ${tracked[$step.$id]} || (${matching[$pid]} && ! ${launching[$pid]}) ]]; then
      return 0
    fi
  done
  return 1
}

process_quiet() { stop_new_processes "${option[$step.signal]}"; }

# Once a supervisor is suspended, the wrappers around it will never end.
is_at_work() { is_running "$1" && [[ ! ${spared[$1]} || ! ${restarters[*]} ]]; }

process_busy() { processes_busy is_at_work; }

process_unchanged() { processes_unchanged; }

process_probe() {
  [[ ! ${option[$step.match]} ]] || is_regex "${option[$step.match]}" ||
    finding fail process "match is not an extended regular expression"
}
