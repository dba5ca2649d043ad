# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: suspend.sh
# After its worker, a launcher may exit, run something else, or start the work again. Only watching it can tell.
declare -A had_worker lost_child keeps_child had_child known_children commands_begun watched_since
restarters_to_stop=() restarted_work=() command_key=''

# A launcher that may never exit is watched for this long. One that served only this work gets longer.
readonly WATCH_TIME=300 LONG_WATCH_TIME=1000

note_launcher() {
  local child
  watched_since[$1]=$now
  for child in ${children_of[${1%:*}]}; do
    is_child "$child" "${1%:*}" && known_children[${id_of[$child]}]=1
  done
  if [[ ${is_named[$1]} ]] && [[ ${option[${owner_of[$1]}.signal]} != none ]]; then protect_named_launcher "$1"; fi
}

# A loop or a supervisor that has no work at the moment would soon start some.
protect_named_launcher() {
  if is_known_restarter "$1"; then restarters_to_stop+=("$1"); fi
}

stop_named_restarters() {
  local id
  for id in "${restarters_to_stop[@]}"; do
    has_turn "${owner_of[$id]}" || return 0
  done
  for id in "${restarters_to_stop[@]}"; do
    protect_from "$id"
  done
  restarters_to_stop=()
}

# note_worker_under LAUNCHER_ID WORKER_ID: the launcher that has lost one worker and now has another is a restarter.
note_worker_under() {
  local id=$1 below=$2
  while [[ ${role_of[$id]} == launcher ]]; do
    note_command "$id" "$below"
    if [[ ${had_worker[$id]} && ${lost_child[$id]} && ! ${is_restarter[$id]} ]] && may_repeat "$id"; then
      restarted_work+=("$id")
    fi
    had_worker[$id]=1
    below=$id id=${parent_in_plan[$id]}
  done
}

# The workers of a restarter that reads their output from sockets would block, so it goes on while older ones are busy.
stop_new_restarters() {
  local id left=()
  for id in "${restarted_work[@]}"; do
    [[ ${is_restarter[$id]} ]] && continue
    if has_sockets "${id%:*}" && has_first_children "$id"; then left+=("$id"); else stop_restarter "$id"; fi
  done
  restarted_work=("${left[@]}")
}

has_first_children() {
  local child
  for child in ${active_children[$1]}; do
    [[ ${known_children[$child]} ]] && is_running "$child" && return 0
  done
  return 1
}

may_repeat() {
  if is_shell "$1"; then has_loop "${1%:*}"; else [[ ${trait[${program_of[$1]}.role]} != launcher && ! ${trait[${program_of[$1]}.startsNothing]} ]]; fi
}

note_job_under() { [[ ${role_of[$1]} != launcher || ${had_worker[$1]} ]] || note_command "$1" "$2"; }

# Sets command_key to a command's program and script, without the arguments that change from one job to the next.
find_command_key() {
  [[ ${command_of[$1]} =~ ^[^\ ]*(\ [^\ ]*[./][^\ ]*)? ]]
  command_key=${BASH_REMATCH[0]}
  [[ $command_key != *sleep* && ${command_of[$1]} != *' -c '* ]] || command_key=${command_of[$1]}
}

note_command() {
  had_child[$1]=1
  find_command_key "${2%:*}"
  [[ ${commands_begun[$1 $command_key]} ]] || commands_begun[$1 $command_key]=$2
}

# is_repeat LAUNCHER_ID PID: a job may itself run one program many times, or sleep in a loop until something is ready.
is_repeat() {
  local first
  find_command_key "$2"
  first=${commands_begun[$1 $command_key]}
  [[ $first && $first != "${id_of[$2]}" ]] || return 1
  if is_running "$first" || ! may_repeat "$1"; then return 1; fi
  recognise "$2"
  if [[ $recognised_role == pause ]]; then
    is_endless "$1" && rests_in_sleep "${1%:*}" "${command_of[$2]#* }"
  elif [[ ${had_worker[$1]} ]] || is_endless "$1"; then
    return 0
  else
    ! is_job_of_a_loop "$1" && { ! is_shell "$1" || ! works_through_a_list "${1%:*}"; }
  fi
}

is_shell() { [[ ${trait[${program_of[$1]}.shell]} ]]; }

is_endless() { is_shell "$1" && has_endless_loop "${1%:*}"; }

is_job_of_a_loop() { is_under_a_loop "${1%:*}" && ! is_fork "$1"; }

# follow_launcher_child LAUNCHER_ID PID: places a child that a launcher has started since it was planned.
follow_launcher_child() {
  local launcher=$1 pid=$2 id=${id_of[$2]} step=${owner_of[$1]} repeated=''
  if [[ ${known_children[$id]} && ! ${undecided[$id]} ]] && ! is_marked "$launcher.woken"; then return 0; fi
  if is_helper "$pid" || is_off_limits "$pid"; then return 0; fi
  if is_repeat "$launcher" "$pid"; then
    repeated=${role_of[${commands_begun[$launcher $command_key]}]}
    [[ ${is_restarter[$launcher]} ]] || restarted_work+=("$launcher")
  fi
  if [[ ${trait[${program_of[$launcher]}.role]} == supervisor ]]; then
    [[ ! ${is_named[$launcher]} && ! $repeated ]] || plan_process "$step" "$pid" supervised
  elif [[ $repeated == launcher ]]; then
    # Until it has started its worker, it could pass for one.
    add_launcher "$step" "$id"
  elif [[ $repeated == worker ]] || [[ ${is_named[$launcher]} && ! ${had_worker[$launcher]} ]]; then
    plan_process "$step" "$pid" under
  elif [[ ${lost_child[$launcher]} ]] || is_marked "$launcher.woken"; then
    [[ ${trait[${program_of[$launcher]}.role]} == launcher ]] || ! has_bystanders "$launcher" || return 0
    add_job "$step" "$id"
    recognise "$pid"
    [[ $recognised_role != pause ]] || note_command "$launcher" "$id"
  fi
}

has_bystanders() {
  local child id
  for child in ${children_of[${1%:*}]}; do
    id=${id_of[$child]}
    if [[ ! ${role_of[$id]} ]] && is_child "$child" "${1%:*}" && { [[ ${known_children[$id]} ]] || is_helper "$child"; }; then
      return 0
    fi
  done
  return 1
}

# note_child_done LAUNCHER_ID CHILD_ID
note_child_done() {
  if is_running "$2"; then keeps_child[$1]=1; else lost_child[$1]=1; fi
  watched_since[$1]=$now
}

watch_launcher() {
  watched_since[$1]=$now is_restarter[$1]=watched
  activate "$1"
}

# Asked when nothing under a launcher is busy. Succeeds while the launcher itself may have more to do.
launcher_is_busy() {
  local id=$1
  is_running "$id" || return 1
  case ${is_restarter[$id]} in
    '') ;;
    watched | serving) is_watched "$id" "$WATCH_TIME"; return ;;
    *) return 1 ;;
  esac
  # With its child still there it has nothing to go on with, and su would wake that child.
  [[ ${lost_child[$id]} || ! ${keeps_child[$id]} ]] || return 1
  if wake "$id"; then
    mark "$id.woken"
    watched_since[$id]=$now
    expect_change
  elif [[ ${marks[$id.woken]} && ${process_stat[STATE]} == T ]]; then
    # su may have seen its child stop before it was suspended itself, and then it stops itself again.
    kill -s CONT "${id%:*}" 2>/dev/null
  fi
  [[ (${lost_child[$id]} || ${is_named[$id]}) && ! ${trait[${program_of[$id]}.startsNothing]} ]] || return 1
  if [[ ${keeps_child[$id]} ]] || has_bystanders "$id" || { read_stat "${id%:*}" && ((process_stat[TERMINAL])); }; then
    is_watched "$id" "$WATCH_TIME"
  elif ends_by_itself "$id"; then
    if ! may_repeat "$id" || ! is_watched "$id" "$WATCH_TIME"; then watch_process "$id"; fi
  elif ! is_watched "$id" $((${is_named[$id]:-0} ? WATCH_TIME : LONG_WATCH_TIME)); then
    has_turn "${owner_of[$id]}" || return 0
    if [[ ! ${had_child[$id]} ]] && ! waits_for_input "$id"; then
      record_ending "$id" lost "has no handler and starts no program, so nothing shows that it was idle"
    fi
    stop_restarter "$id"
    return 1
  fi
}

ends_by_itself() {
  may_repeat "$1" || return 0
  if [[ ${had_worker[$1]} ]]; then
    [[ ${is_named[$1]} ]] && ! is_shell "$1"
  elif is_shell "$1"; then
    ! is_endless "$1" && ! waits_for_input "$1"
  else
    is_job_of_a_loop "$1"
  fi
}

waits_for_input() {
  local waiting_in=''
  read -r waiting_in 2>/dev/null <"/proc/${1%:*}/wchan"
  [[ $waiting_in == *pipe_read || $waiting_in == pipe_wait || $waiting_in == wait_for_partner ]]
}

# is_watched ID HUNDREDTHS: while it is, scans come often, so that what it starts is seen early.
is_watched() {
  ((now < ${watched_since[$1]} + $2)) || return 1
  request_look_soon
}
