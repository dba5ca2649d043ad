# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: protect.sh forwarding.sh
# QUIET. Each worker is told once, when its turn has come.
declare -A told_at idle_when_told waits_for_ids requests_awaited_until
untold=()

queue_worker() {
  untold+=("$1")
  protect_later "$1"
}

was_told() { [[ ${told_at[$1]} ]] || is_marked "$1.${signal_of[$1]}"; }

# wait_before_telling ID OTHER_ID
wait_before_telling() { waits_for_ids[$1]+="$2 "; }

# Telling needs a fresh table, or a fork that began since the last scan could be missed.
tell_workers() {
  local id left=() ready=()
  for id in "${untold[@]}"; do
    if ! is_running "$id" || [[ ${role_of[$id]} != worker ]]; then continue; fi
    if is_ready "$id"; then ready+=("$id"); else left+=("$id"); fi
  done
  if ((${#ready[@]})) && [[ ! $table_is_fresh ]]; then
    request_look
    return
  fi
  untold=("${left[@]}")
  ((${#ready[@]})) || return 0
  for id in "${ready[@]}"; do
    freeze_programs_under "$id"
  done
  for id in "${ready[@]}"; do
    tell "$id"
  done
  see_what_is_forwarded
  expect_change
}

is_ready() {
  local id=$1 other
  [[ ! $in_last_call ]] || return 0
  if ! has_turn "${owner_of[$id]}" || is_booting "$id" || has_busy_worker_under "$id"; then return 1; fi
  for other in ${waits_for_ids[$id]}; do
    [[ ! ${is_active[$other]} ]] || return 1
  done
  [[ ${waits_for_requests[$id]} ]] || return 0
  [[ ! $front_end_is_busy ]] || return 1
  ! has_open_request "$id" || has_waited_enough "$id"
}

# An unknown program that listens may be a queue worker, with a connection for its metrics that never closes.
has_waited_enough() {
  if is_workload "${program_of[$1]}" || [[ ${signal_of[$1]} == none || ${unit_of[$1]} == web.service ]]; then return 1; fi
  ((now >= ${requests_awaited_until[$1]:=$((now + 6000))}))
}

# Some programs set their handlers only once the application has loaded, and show a title just after.
is_booting() {
  local pattern=${trait[${program_of[$1]}.readyTitle]}
  [[ $pattern ]] || return 1
  read_title "$1"
  [[ ! $process_title =~ $pattern ]]
}

has_busy_worker_under() {
  local child
  for child in ${active_children[$1]}; do
    if [[ ${role_of[$child]} == worker ]] || has_busy_worker_under "$child"; then return 0; fi
  done
  return 1
}

tell() {
  local id=$1 step=${owner_of[$1]} signal=${signal_of[$1]}
  told_at[$id]=$now
  if [[ $in_last_call ]]; then
    # A worker that starts now would take the jobs that have just been put back.
    if is_booting "$id"; then signal=STOP; else signal=${trait[${program_of[$id]}.lastCallSignal]:-$signal}; fi
  elif [[ ${waits_for_requests[$id]} ]] && is_workload "${program_of[$id]}"; then
    idle_when_told[$id]=1
  elif [[ ${handler_of[$id]} != sure ]] && is_behind_front_end "$step" && is_listening "$id" && ! has_open_request "$id"; then
    idle_when_told[$id]=1
  fi
  # systemd has signalled the processes of a unit that it is stopping.
  [[ $signal != none && ! ${unit_was_stopping[${unit_of[$id]:-none}]} ]] || return 0
  [[ $in_last_call ]] || ! has_had_a_stop_signal "$id" || return 0
  signal_once "$step" "$signal" "$id"
}

# Another hook's step, or an earlier version of this script, may have chosen another signal.
has_had_a_stop_signal() { is_marked "$1.TERM" || is_marked "$1.INT" || is_marked "$1.QUIT"; }

# At the deadline, workers whose turn never came are told, and so is whatever has been waited for in vain.
tell_at_last_call() {
  local id step
  for id in "${!is_active[@]}"; do
    step=${owner_of[$id]}
    if [[ ${role_of[$id]} == worker && ${told_at[$id]} && ${trait[${program_of[$id]}.lastCallSignal]} ]]; then
      queue_worker "$id"
    elif [[ ${role_of[$id]} == worker && ! ${told_at[$id]} ]]; then
      protect_later "$id"
    elif [[ ${role_of[$id]} == job && ${option[$step.signal]} != none && ${told_at[${parent_in_plan[$id]}]} ]] &&
      ! is_running "${parent_in_plan[$id]}" && handles_signal "${id%:*}" "${signal_of[${parent_in_plan[$id]}]}"; then
      add_worker "$step" "$id" under
    fi
  done
}
