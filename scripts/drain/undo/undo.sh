# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: lines.sh
# These undo the journal's entries. One that fails is tried again by the timer. What a deploy has restarted or removed
# meanwhile is left as it is.
readonly RESUME_LINE_SECONDS=60

# end_idle_processes ROOT: a quiet Sidekiq has to exit before it can be replaced. A suspended launcher would start a
# worker that the restart then cuts short, and has no work of its own left.
end_idle_processes() {
  local pid id members ending=() until=$((now + 100 * LAST_CALL))
  is_running "$1" || return 0
  list_descendants "${1%:*}"
  members=("${1%:*}" "${descendants[@]}")
  for pid in "${members[@]}"; do
    id=${id_of[$pid]}
    recognise "$pid"
    if [[ ${trait[$recognised.idleTitle]} ]] && is_marked "$id.${trait[$recognised.signal]}"; then
      kill -s "${trait[$recognised.lastCallSignal]}" "$pid" 2>/dev/null && ending+=("$id")
    fi
  done
  for id in "${ending[@]}"; do
    while is_running "$id" && ((now < until)); do
      sleep_for "$POLL"
      read_clock
    done
  done
  for pid in "${members[@]}"; do
    id=${id_of[$pid]}
    if [[ ${is_journaled[suspend $id]} && ! ${is_journaled[restart_loop $id]} ]] && is_running "$id" && [[ ${process_stat[STATE]} == T ]]; then
      kill -s KILL "$pid" 2>/dev/null
    fi
  done
}

# A later drain must not take a launcher for one that has already had its turn.
undo_suspend() {
  local entry
  recall_all journal
  for entry in "${recalled_lines[@]}"; do
    [[ $entry != "reader "*" $1" ]] || { entry=${entry#* } && undo_reader "${entry% *}"; }
  done
  is_running "$1" || return 0
  ! is_marked "$1.woken" || rm -f "$state_root/.once/$1.woken"
  kill -s CONT "${1%:*}" 2>/dev/null
  return 0
}

# The reader leads a process group once `timeout` has started.
undo_reader() {
  if is_running "$1"; then kill -s KILL -- "-${1%:*}" "${1%:*}" 2>/dev/null; fi
  return 0
}

# remove_drop_ins UNIT...: a command that was killed may have removed them and not told systemd.
remove_drop_ins() {
  local folders=("${@/#//run/systemd/system/}")
  (($#)) || return 0
  folders=("${folders[@]/%/.d}")
  rm -f "${folders[@]/%//$DROP_IN}" "${folders[@]/%//$START_GUARD}"
  rmdir "${folders[@]}" 2>/dev/null
  try_systemctl daemon-reload
}

# undo_drop_in UNIT EARLIER_STATE service|job: the file has gone by now, but the unit may have ended while it was there.
undo_drop_in() {
  show_unit "$1" LoadState,ActiveState,SubState || return 1
  [[ ${property[LoadState]} == loaded && ${property[SubState]} != "$2" ]] || return 0
  case $3:${property[SubState]} in
    job:exited) try_systemctl stop --job-mode=ignore-requirements -- "$1" ;;
    service:exited | service:dead | service:failed) restart_alone "$1" ;;
  esac
}

undo_start_guard() { return 0; }

undo_trigger() { try_systemctl start -- "$1"; }

# undo_restart_unit ROOT UNIT START_TIMES
undo_restart_unit() {
  show_unit "$2" "LoadState,ActiveState,$START_TIMES" || return 1
  read_start_times
  [[ ${property[LoadState]} == loaded ]] || return 0
  if [[ $start_times == "$3" || ${property[ActiveState]} == inactive || ${property[ActiveState]} == failed ]]; then restart_alone "$2"; fi
}

# A plain restart would spread to the units that need this one.
restart_alone() { try_systemctl restart --job-mode=ignore-requirements -- "$1" && report "Restarted $1"; }

# read_container CONTAINER: sets docker_reply, which is empty for one that has been removed. curl exits with 22 then.
read_container() { ask_docker "/containers/$1/json" || (($? == 22)); }

# undo_restart_container ROOT CONTAINER
undo_restart_container() {
  read_container "$2" || return 1
  [[ $docker_reply == *'"Running":false'* ]] || is_running "$1" || return 0
  ask_docker "/containers/$2/restart?t=5" --request POST && report "Restarted container ${container_name[$2]:-${2:0:12}}"
}

# undo_policy CONTAINER POLICY
undo_policy() {
  local details
  read_container "$1" || return 1
  details=$docker_reply
  [[ $details ]] || return 0
  ask_docker "/containers/$1/update" --header 'Content-Type: application/json' --data "{\"RestartPolicy\":$2}" || return 1
  if [[ $details == *'"Running":false'* && $2 =~ always|unless-stopped ]]; then ask_docker "/containers/$1/start" --request POST; fi
}

# undo_restart_supervisord ROOT SUPERVISOR_ID SOCKET PROGRAM: it may have restarted the program by itself.
undo_restart_supervisord() {
  is_running "$2" || return 0
  undo_suspend "$2"
  if is_running "$1"; then ask_supervisord "$2" "$3" stopProcess "$4"; fi
  await_replacement is_reaped "$1"
  ask_supervisord "$2" "$3" startProcess "$4" && [[ $supervisord_reply != *faultCode* || $supervisord_reply =~ ALREADY_STARTED|BAD_NAME ]] &&
    report "Started $4 under supervisord"
}

undo_restart_runit() {
  is_running "$2" || return 0
  undo_suspend "$2"
  if is_running "$1"; then tell_runit "$2" t; fi
  tell_runit "$2" u && await_replacement has_new_child "$2" "$1" && report "Started a service under runsv, pid ${2%:*}"
}

undo_restart_loop() {
  is_running "$1" || return 0
  undo_suspend "$1"
  await_replacement has_new_child "$1"
  report "Let the loop in pid ${1%:*} go on"
}

# await_replacement COMMAND...: a drain that follows at once must find the new worker.
await_replacement() {
  local tries
  for ((tries = 0; tries < 100; tries++)); do
    "$@" && return 0
    sleep_for 10
  done
  return 1
}

is_reaped() { ! identify "${1%:*}" && [[ $process_id != "$1" ]]; }

# has_new_child ID [OLD_CHILD_ID]
has_new_child() {
  local child
  scan_processes
  for child in ${children_of[${1%:*}]}; do
    is_child "$child" "${1%:*}" && [[ ${id_of[$child]} != "$2" ]] && { recognise "$child"; [[ $recognised_role != pause ]]; } && return 0
  done
  return 1
}

# undo_line NAME [USER]: once the resume line has begun, a drain has to run the quiet line again.
undo_line() {
  local name=$1.resume text=''
  IFS= read -r -d '' text 2>/dev/null <"$state/$name"
  [[ $text ]] || return 0
  if recall "$1.id"; then line_id[$1]=$recalled; fi
  kill_line "$1"
  rm -f "$state/$1"
  start_line_once "$name" "$RESUME_LINE_SECONDS" "$text" "$2"
  while line_is_running "$name"; do
    sleep_for "$POLL"
    read_clock
  done
  report "A resume line exited with ${line_status:-a signal}"
  show_output report "$name"
  [[ $line_status != 0 ]] || rm -f "$state/$name"
  rm -f "$state/$name.id"
  [[ $line_status == 0 ]]
}
