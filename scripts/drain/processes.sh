# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: supervisors.sh
# For each step, the ids of the processes that it waits for, and of those that it has yet to signal.
pending=() unsignalled=()
declare -A tracked

# Sets `pids` to the processes whose first argument matches one of the globs.
find_titled() {
  local folder title glob
  pids=()
  for folder in /proc/[1-9]*; do
    title=
    IFS= read -r -d '' title <"$folder/cmdline"
    for glob; do
      # shellcheck disable=SC2053
      [[ $title == $glob ]] && pids+=("${folder#/proc/}") && break
    done
  done 2>/dev/null
}

# Sets `title` to the first argument, where servers show their state.
read_title() {
  title=
  IFS= read -r -d '' title 2>/dev/null <"/proc/${1%:*}/cmdline"
}

# Sets `command_line`. A program that sets its title may pad it with thousands of empty arguments.
read_command_line() {
  local word empty=0
  command_line=
  while IFS= read -r -d '' word || [[ $word ]]; do
    if [[ $word ]]; then
      command_line+=${command_line:+ }$word empty=0
    elif ((++empty > 3)); then
      break
    fi
  done 2>/dev/null <"/proc/${1%:*}/cmdline"
  [[ $command_line ]]
}

# Init, this script and its kin, and the SSM agent above it.
is_off_limits() {
  local stat pid=$$
  [[ $1 == 1 || /proc/$1/fd/9 -ef $STATE_ROOT ]] && return 0
  if [[ ! $ancestors ]]; then
    while ancestors+=" $pid " && read_stat "$pid"; do
      pid=${stat[1]}
    done
  fi
  [[ $ancestors == *" $1 "* ]]
}

# Sets `pid`. A file that is older than the process was left by another that had its pid.
read_pid_file() {
  local written
  pid=
  [[ -f $1 ]] && read -r pid _ 2>/dev/null <"$1"
  pid=${pid%$'\r'}
  [[ $pid =~ ^[1-9][0-9]{0,8}$ ]] && identify "$pid" || return 1
  [[ ! ${tracked[$step.$id]} ]] || return 0
  written=$(stat --dereference --format=%Y -- "$1") || return 1
  read_clock
  ((epoch - (now - stat[19]) / 100 <= written + 60))
}

# Makes this step wait for a process.
track() {
  local id
  identify "$1" && [[ ! ${tracked[$step.$id]} ]] && ! is_off_limits "$1" || return 0
  tracked[$step.$id]=1
  pending[step]+="$id "
  unsignalled[step]+="$id "
  note_parent "$id" "${stat[1]}"
  found "pid $1"
  [[ $mode == probe ]] || append "$step-${types[step]}.processes" "$id"
}

# A process that a killed command signalled may have removed its pid file since, or changed its title.
resume_tracking() {
  local known
  recall_all "$step-${types[step]}.processes"
  for known in "${recalled_lines[@]}"; do
    ! is_running "$known" || track "${known%:*}"
  done
}

# signal_once SIGNAL ID: a second TERM makes Celery and others drop their work.
signal_once() {
  local pid=${2%:*}
  is_running "$2" && once "$2.$1" || return 0
  if kill -s "$1" "$pid" 2>/dev/null; then
    step_log "sent $1 to pid $pid"
    # A suspended process would never act on it.
    [[ ${stat[0]} != T || $1 == STOP ]] || kill -s CONT "$pid" 2>/dev/null
  elif is_running "$2"; then
    step_problem step-failed "could not send $1 to pid $pid"
  fi
}

signal_new_processes() {
  local new
  for new in ${unsignalled[step]}; do
    signal_once "$1" "$new"
  done
  unsignalled[step]=
}

# As signal_new_processes, for a signal that makes them exit.
stop_new_processes() {
  [[ ${unsignalled[step]} ]] || return 0
  prevent_restarts "${unsignalled[step]}"
  signal_new_processes "$1"
}

# A process loses its link to its program as it exits.
processes_unchanged() { [[ -e /proc/${pending[step]%%:*}/exe ]]; }

# processes_busy [TEST]: a poll stops at the first busy process, so its cost does not grow with their number.
processes_busy() {
  local test=${1:-is_running} each left='' count=0 names='' name
  if ((!fresh)); then
    while [[ ${pending[step]} ]]; do
      "$test" "${pending[step]%% *}" && return 0
      pending[step]=${pending[step]#* }
    done
    return 1
  fi
  for each in ${pending[step]}; do
    "$test" "$each" || continue
    left+="$each "
    ((++count <= 5)) || continue
    # Arguments may hold secrets, so the log gets only the program's name, or Sidekiq's title.
    read_title "$each"
    name=$title
    [[ $title == 'sidekiq '*' busy]'* ]] || read -r name 2>/dev/null <"/proc/${each%:*}/comm"
    names+="${names:+, }pid ${each%:*} (${name%"${name##*[! ]}"})"
  done
  pending[step]=$left why[step]=$names
  ((count <= 5)) || why[step]+=" and $((count - 5)) more"
  ((count))
}
