# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A step that owns a unit drains the processes in it, and stops the unit only when they have finished.
# A unit's stage is `draining`, `own-stop` when only its ExecStop knows how to end it, `stopping` or `stopped`.
declare -A unit_stage unit_main
units_of_step=() next_unit_check=0

# Every process that systemd starts, and every daemon, is a child of init.
has_new_service() {
  local pid
  for pid in "${changed_pids[@]}"; do
    [[ ${parent_of[$pid]} == 1 && ! ${role_of[${id_of[$pid]}]} ]] && ! is_off_limits "$pid" && return 0
  done
  return 1
}

# claim_units STEP REACHED NAME_OR_PATTERN...: fails if systemd does not answer.
claim_units() {
  local blocks
  try_systemctl show --property=Id,ActiveState,MainPID,Type -- "${@:3}" || return 1
  blocks=$systemctl_output$'\n\n'
  while [[ $blocks == *=* ]]; do
    parse_properties "${blocks%%$'\n\n'*}"
    blocks=${blocks#*$'\n\n'}
    [[ ${property[ActiveState]} == inactive || ${property[ActiveState]} == failed ]] ||
      claim_unit "$1" "$2" "${property[Id]}" "${property[ActiveState]}" "${property[MainPID]:-0}" "${property[Type]}"
  done
  return 0
}

# claim_unit STEP REACHED UNIT STATE MAIN_PID TYPE
claim_unit() {
  local step=$1 reached=$2 unit=$3 main=$5 first_time=''
  ! is_spared "$main" || return 0
  # Such a unit runs a job that ends by itself.
  [[ $6 != oneshot ]] || reached=under
  if [[ ! ${unit_owner[$unit]} ]]; then
    [[ $2 == named ]] || { ((main)) && leads_to_work "$step" "$main"; } || return 0
    first_time=yes unit_owner[$unit]=$step unit_stage[$unit]=draining
    units_of_step[step]+="$unit "
  fi
  found "$step" "$unit, which is $4"
  [[ ${unit_owner[$unit]} == "$step" ]] || return 0
  if [[ $unit != *.service ]]; then
    unit_stage[$unit]=stopped
    step_problem "$step" step-failed "$unit is not a service; list a step for each service in it"
    return
  fi
  unit_main[$unit]=${id_of[$main]}
  read_unit_once "$unit"
  if [[ $first_time && $2 == named && ${unit_has_stop_command[$unit]} ]] && needs_own_stop "$step" "$unit" "$main"; then
    unit_stage[$unit]='own-stop'
  fi
  claim_processes_of "$step" "$unit" "$main" "$reached" "$first_time"
}

# needs_own_stop STEP UNIT MAIN_PID: nothing in the unit would act on a signal, or its work runs outside it.
needs_own_stop() {
  local pid member
  for pid in ${children_of[1]}; do
    if ! find_unit "$pid" || [[ $found_unit != "$2" ]]; then continue; fi
    list_descendants "$pid"
    for member in "$pid" "${descendants[@]}"; do
      recognise "$member"
      [[ $recognised_role == supervisor || $recognised_role == runner ]] && return 1
      [[ $recognised_role == launcher && ! ${trait[$recognised.shell]} ]] && continue
      choose_signal "$1" "$member" under && return 1
    done
  done
  return 0
}

# claim_processes_of STEP UNIT MAIN_PID REACHED FIRST_TIME: a daemon that was there from the start is a worker of its
# own, as in `celery multi`. One that appears later was left behind by a worker.
claim_processes_of() {
  local step=$1 pid id
  for pid in ${children_of[1]}; do
    id=${id_of[$pid]}
    [[ $pid == "$3" || $5 || ! ${role_of[$id]} ]] || continue
    if ! is_running "$id" || ! find_unit "$pid" || [[ $found_unit != "$2" ]]; then continue; fi
    if [[ $pid != "$3" ]] && { is_helper "$pid" || [[ $recognised_role == pause ]]; }; then
      continue
    elif [[ ${unit_stage[$2]} != draining || ($pid != "$3" && ! $5) ]]; then
      [[ ${role_of[$id]} ]] || add_job "$step" "$id"
    elif [[ $pid == "$3" ]]; then
      plan_process "$step" "$pid" "$4"
    else
      plan_process "$step" "$pid" under
    fi
    [[ ${unit_stage[$2]} != draining ]] || protect_unit_later "$step" "$2"
  done
}

# A stop spreads to the units that need this one, so it waits until no process of any step is busy. On an instance
# that stays it could spread to a server, so there the unit is left active.
units_are_busy() {
  local step=$1 unit status=1
  for unit in ${units_of_step[step]}; do
    case ${unit_stage[$unit]} in
      stopped) continue ;;
      own-stop) stop_unit_its_own_way "$step" "$unit" ;;
      draining)
        if [[ ${active_children[top]} || $in_last_call || $INSTANCE_STAYS ]]; then continue; fi
        if [[ $table_is_fresh && ! $look_is_due ]]; then stop_drained_unit "$step" "$unit"; else request_look; fi ;;
      stopping) check_unit "$unit" ;;
    esac
    [[ ${unit_stage[$unit]} != stopped ]] || continue
    waiting_for "$step" "$unit to stop"
    status=0
  done
  return "$status"
}

# A main process that is left is idle, or a supervisor that must not be woken.
stop_drained_unit() {
  show_unit "$2" MainPID,TriggeredBy
  if [[ ${property[MainPID]:-0} == 0 ]]; then
    stop_unit "$1" "$2" "${property[TriggeredBy]}"
  elif [[ ${role_of[${id_of[${property[MainPID]}]:-none}]} ]] && ! is_running "${id_of[${property[MainPID]}]}"; then
    request_look
  else
    unit_stage[$2]=stopped
  fi
}

stop_unit_its_own_way() {
  write_drop_in "$1" "$2" "${NO_RESTART[@]}" TimeoutStopSec=0 SendSIGHUP=no "${unit_main[$2]:+KillMode=none}" &&
    run_systemctl "$1" daemon-reload
  show_unit "$2" TriggeredBy
  stop_unit "$1" "$2" "${property[TriggeredBy]}"
}

# stop_unit STEP UNIT TRIGGERS: its sockets and timers stop too, or they would start it again.
stop_unit() {
  unit_stage[$2]=stopped
  before_change stop "$2" "$3" || return 0
  # shellcheck disable=SC2086
  run_systemctl "$1" stop --no-block ${INSTANCE_STAYS:+--job-mode=ignore-requirements} -- "$2" $3 || return 0
  step_log "$1" "stopping $2"
  unit_stage[$2]=stopping next_unit_check=0
  check_unit "$2"
}

# Asking systemd starts a process, so it is not done at every poll.
check_unit() {
  [[ $table_is_fresh ]] || ((now >= next_unit_check)) || return 0
  next_unit_check=$((now + (now < eager_until + 200 ? 5 : 100)))
  if show_unit "$1" ActiveState && [[ ${property[ActiveState]} == inactive || ${property[ActiveState]} == failed ]]; then
    unit_stage[$1]=stopped
  fi
}
