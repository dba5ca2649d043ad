# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A program with a handler, and with other such programs under it, may be a worker running a job or a supervisor that
# no catalog knows. Its answer to the signal shows which. A signal stays pending in a suspended process, so those
# programs are suspended for a moment while their parent is told.
declare -A frozen_under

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
    else
      mark "$child.frozen"
      suspend "$child" && frozen_under[$child]=$1
    fi
  done
}

# A command that was killed in that moment has left the program suspended.
thaw_if_left_frozen() {
  if [[ ! ${marks[$1.frozen]} ]] && is_marked "$1.frozen"; then kill -s CONT "${1%:*}" 2>/dev/null; fi
}

# is_in_pool ID WORKER_ID
is_in_pool() { is_fork "$1" || [[ ${command_of[${1%:*}]} == "${command_of[${2%:*}]}" ]]; }

see_what_is_forwarded() {
  local child until=$((now + FORWARDING_TIME))
  while ((${#frozen_under[@]})); do
    sleep_for 2
    read_clock
    for child in "${!frozen_under[@]}"; do
      if judge_forwarding "${frozen_under[$child]}" "$child" $((now >= until)); then
        wake "$child"
        unset "frozen_under[$child]"
      fi
    done
  done
}

# judge_forwarding WORKER_ID CHILD_ID TIME_IS_UP: succeeds once there is no more to learn. A parent that passes the
# signal on may kill next, so it is suspended. The parent is checked first, since it may signal and then exit.
judge_forwarding() {
  local worker=$1 child=$2 has_parent=yes
  if ! is_running "$worker" || ! is_running "${parent_in_plan[$child]}"; then has_parent=''; fi
  if ! is_running "$child"; then
    is_in_pool "$child" "$worker" || record_ending "$child" lost "was killed by ${name_of[$worker]}"
  elif has_pending_signal "${child%:*}"; then
    mark "$child.${signal_of[$worker]}"
    is_in_pool "$child" "$worker" || take_for_launcher "$worker" "$child"
  elif [[ ! $has_parent ]]; then
    if started_together "$worker" "$child"; then take_for_launcher "$worker" "$child"; fi
  elif (($3)); then
    if ! is_in_pool "$child" "$worker" && started_together "$worker" "$child" && only_waits_for "$worker" "$child"; then
      take_for_launcher "$worker" "$child"
    fi
  else
    return 1
  fi
  return 0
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
