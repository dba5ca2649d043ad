# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A program with a handler, and with other such programs under it, may be a worker running a job or a supervisor that
# no catalog knows. Its answer to the signal shows which. A signal stays pending in a suspended process, so those
# programs are suspended for a moment while their parent is told. Where that would kill them, they are only watched.
declare -A watched_under has_no_handler

readonly FORWARDING_TIME=100

freeze_programs_under() {
  if [[ $in_last_call ]] || is_workload "${program_of[$1]}" || is_marked "$1.${signal_of[$1]}"; then return; fi
  freeze_children "$1" "$1"
}

# freeze_children WORKER_ID PARENT_ID: a pool is its master's to stop, unless a plain stop of its unit would signal it.
freeze_children() {
  local child pid
  for child in ${active_children[$2]}; do
    pid=${child%:*}
    if is_in_pool "$child" "$1"; then
      [[ ${unit_owner[${unit_of[$1]:-none}]} ]] || continue
      surely_handles_signal "$pid" "${signal_of[$1]}" || continue
    fi
    if ! handles_signal "$pid" "${signal_of[$1]}"; then
      freeze_children "$1" "$child"
      # The signal would kill this one, so the account must know whether it came.
      is_program_of "$1" "$child" || continue
      has_no_handler[$child]=1
    fi
    if would_be_hung_up "$pid"; then
      watched_under[$child]=$1
      # The script can no longer be read once its shell has exited.
      if is_shell "$1"; then read_shell_script "${1%:*}"; fi
    else
      mark "$child.frozen"
      suspend "$child" && watched_under[$child]=$1
    fi
  done
}

# A command that was killed in that moment has left the program suspended.
thaw_if_left_frozen() {
  if [[ ! ${marks[$1.frozen]} ]] && is_marked "$1.frozen"; then kill -s CONT "${1%:*}" 2>/dev/null; fi
}

# is_program_of WORKER_ID ID: it has run since the worker started. A worker that talks to a queue may stop a sidecar.
is_program_of() {
  [[ ${trait[${program_of[$2]}.role]} != launcher && ${trait[${program_of[$2]}.role]} != pause ]] &&
    started_together "$1" "$2" && ! is_in_pool "$2" "$1" && ! is_shell "$1" && ! has_sockets "${1%:*}"
}

# is_in_pool ID WORKER_ID
is_in_pool() { is_fork "$1" || [[ ${command_of[${1%:*}]} == "${command_of[${2%:*}]}" ]]; }

see_what_is_forwarded() {
  local child judge until=$((now + FORWARDING_TIME))
  while ((${#watched_under[@]})); do
    sleep_for 2
    read_clock
    for child in "${!watched_under[@]}"; do
      if [[ ${suspended[$child]} ]]; then judge=judge_forwarding; else judge=guess_forwarding; fi
      if "$judge" "${watched_under[$child]}" "$child" $((until - now)); then
        wake "$child"
        unset "watched_under[$child]"
      fi
    done
  done
}

# judge_forwarding WORKER_ID CHILD_ID TIME_LEFT: succeeds once there is no more to learn. A parent that passes the
# signal on may kill next, so it is suspended. The parent is checked first, since it may signal and then exit.
judge_forwarding() {
  local worker=$1 child=$2 has_parent=yes
  if ! is_running "$worker" || ! is_running "${parent_in_plan[$child]}"; then has_parent=''; fi
  if ! is_running "$child"; then
    is_in_pool "$child" "$worker" || record_ending "$child" lost "was killed by ${name_of[$worker]}"
  elif has_pending_signal "${child%:*}"; then
    mark "$child.${signal_of[$worker]}"
    is_in_pool "$child" "$worker" && return 0
    take_for_launcher "$worker" "$child"
    # It may itself be a wrapper, which acts on the signal when it is woken.
    is_workload "${program_of[$child]}" || freeze_children "$child" "$child"
  elif [[ ${has_no_handler[$child]} ]]; then
    [[ ! $has_parent ]] || (($3 <= 0)) || return 1
  elif [[ ! $has_parent ]]; then
    if started_together "$worker" "$child"; then take_for_launcher "$worker" "$child"; fi
  elif (($3 <= 0)); then
    if ! is_in_pool "$child" "$worker" && started_together "$worker" "$child" && only_waits_for "$worker" "$child"; then
      take_for_launcher "$worker" "$child"
    fi
  else
    return 1
  fi
  return 0
}

# guess_forwarding WORKER_ID CHILD_ID TIME_LEFT: a running child shows nothing of a signal. It is told only if its parent
# cannot have told it, since a second signal may end its job.
guess_forwarding() {
  local worker=$1 child=$2
  if ! is_running "$child"; then
    [[ ! ${has_no_handler[$child]} ]] || record_ending "$child" lost "was killed by ${name_of[$worker]}"
  elif [[ ${has_no_handler[$child]} ]]; then
    (($3 <= 0)) || return 1
  elif ! is_running "$worker"; then
    if started_together "$worker" "$child" && ! may_have_forwarded "$worker" "$child"; then take_for_launcher "$worker" "$child"; fi
  elif (($3 > FORWARDING_TIME * 2 / 3)) || { (($3 > 0)) && { [[ ${process_stat[STATE]} == [RD] ]] || has_pending_signal "${worker%:*}"; }; }; then
    return 1
  elif is_in_pool "$child" "$worker"; then
    return 0
  elif ! may_have_forwarded "$worker" "$child"; then
    if started_together "$worker" "$child" && only_waits_for "$worker" "$child"; then take_for_launcher "$worker" "$child"; fi
  elif is_shell "$worker" || { started_together "$worker" "$child" && ! has_sockets "${worker%:*}"; }; then
    mark "$child.${signal_of[$worker]}"
    take_for_launcher "$worker" "$child"
  fi
  return 0
}

# may_have_forwarded WORKER_ID CHILD_ID: a shell's trap cannot run while the child is in its foreground, and so has its input.
may_have_forwarded() {
  if is_shell "$1"; then
    read_shell_script "${1%:*}"
    [[ $shell_script == *kill* && (-c /proc/${2%:*}/fd/0 || ! /proc/${2%:*}/fd/0 -ef /proc/${1%:*}/fd/0) ]]
  else
    is_running "$1" || [[ ${handler_of[$1]} == sure ]] || { find_exit "$1"; [[ $exit_kind$exit_number == code0 ]]; }
  fi
}

# only_waits_for ID CHILD_ID: a shell runs its trap only after the program in its foreground has ended. In a unit,
# another wrapper may count on systemd to signal its program.
only_waits_for() {
  if is_shell "$1"; then
    if has_loop "${1%:*}"; then return 1; fi
  else
    [[ ${unit_owner[${unit_of[$1]:-none}]} && ${handler_of[$1]} != sure ]] && ! has_sockets "${1%:*}" &&
      surely_handles_signal "${2%:*}" "${signal_of[$1]}"
  fi
}

has_pending_signal() {
  find_signal_number CHLD
  read_status "$1" ShdPnd && ((16#${status_value: -8} & ~(1 << (signal_number - 1)) & ~(1 << 18)))
}

# take_for_launcher ID CHILD_ID
take_for_launcher() {
  local id=$2
  while [[ $id != "$1" && $id != top ]]; do
    id=${parent_in_plan[$id]}
    [[ ${role_of[$id]} == launcher ]] || become_launcher "$id"
  done
  add_worker "${owner_of[$1]}" "$2" under
  # A worker that only stops a program of its job's may have more to do on its sockets meanwhile.
  if started_together "$1" "$2" || ! has_sockets "${1%:*}"; then suspend "$1" && read_output_for "$1"; fi
  request_look
}
