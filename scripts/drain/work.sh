# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: launchers.sh account.sh
# WAIT. Walks the plan, drops what has finished, and lists for each step the processes that it still waits for.
declare -A exit_is_seen
busy_ids=() front_end_is_busy='' description=''

check_plan() {
  busy_ids=() front_end_is_busy=''
  check_children top
}

check_children() {
  local child active=''
  for child in ${active_children[$1]}; do
    if check_process "$child"; then
      active+="$child "
    else
      unset "is_active[$child]"
      note_child_done "$1" "$child"
    fi
  done
  active_children[$1]=$active
  [[ $active ]]
}

# Succeeds while this process, or any under it, has work left.
check_process() {
  local id=$1
  case ${role_of[$id]} in
    launcher)
      check_children "$id" && return 0
      launcher_is_busy "$id" || { has_exited "$id"; return 1; }
      ;;
    worker)
      if worker_is_busy "$id"; then
        [[ ${trait[${program_of[$id]}.role]} != front-end ]] || front_end_is_busy=yes
        # Until a worker has exited, what is under it matters only for when to tell it.
        if [[ $table_is_fresh || ! ${told_at[$id]} ]]; then check_forks "$id"; fi
      elif stays_up "$id" && is_running "$id"; then
        return 1
      else
        check_children "$id"
        return
      fi
      ;;
    job)
      if ! job_is_busy "$id"; then
        check_children "$id"
        return
      fi
      ;;
  esac
  busy_ids[${owner_of[$id]}]+="$id "
}

# The log names a busy worker without its forks.
check_forks() {
  local listed=${busy_ids[${owner_of[$1]}]}
  check_children "$1"
  has_busy_worker_under "$1" || busy_ids[${owner_of[$1]}]=$listed
}

# Between scans only the cheap test is made.
has_exited() {
  local parent=${parent_in_plan[$1]}
  if [[ ! $table_is_fresh ]] && has_program "$1"; then return 1; fi
  is_running "$1" && return 1
  [[ ! ${exit_is_seen[$1]} ]] || return 0
  exit_is_seen[$1]=1
  account_for_exit "$1"
  forget_pid "${1%:*}"
  # A worker or a script may run thousands of short programs, and a look after each would take their CPU.
  if [[ ${role_of[$1]} != job ]] || { [[ ${role_of[$parent]} == launcher ]] && may_repeat "$parent"; }; then request_look; fi
  return 0
}

worker_is_busy() {
  local id=$1 program=${program_of[$1]}
  ! has_exited "$id" || return 1
  [[ ${told_at[$id]} ]] || return 0
  if [[ ${trait[$program.idleTitle]} && ! $in_last_call ]]; then
    title_is_busy "$id" && watch title_is_busy "$id" && return 0
    # A process that is exiting has no title.
    [[ $process_title ]] || return 0
  elif [[ ${signal_of[$id]} != none ]]; then
    watch_process "$id"
    return 0
  elif [[ ${trait[$program.role]} == worker ]] && check_children "$id"; then
    return 0
  fi
  account_for_idle "$id"
  return 1
}

title_is_busy() {
  read_title "$1"
  [[ $process_title && ! $process_title =~ ${trait[${program_of[$1]}.idleTitle]} ]]
}

# A sleep matters only for what its shell does next.
job_is_busy() {
  ! has_exited "$1" || return 1
  if [[ ${trait[${program_of[$1]}.role]} == pause ]]; then
    if [[ ${is_restarter[${parent_in_plan[$1]}]} ]] || ! is_running "${parent_in_plan[$1]}"; then return 1; fi
  fi
  ! may_be_a_restart "$1" || request_look_soon
  watch_process "$1"
  return 0
}

# A launcher that has just been started again looks like a job until its worker is there.
may_be_a_restart() {
  local parent=${parent_in_plan[$1]}
  [[ ${had_worker[$parent]} ]] && ! is_older_than "$1" "$STARTING_TIME" && may_repeat "$parent"
}

watch_process() { watch has_program "$1"; }

# Sets `description` for the processes that a step waits for.
describe_busy() {
  local id count=0 text
  description=''
  for id in ${busy_ids[$1]}; do
    ((++count <= 5)) || continue
    text=${name_of[$id]}
    if [[ ${role_of[$id]} == worker ]] && is_booting "$id"; then
      text+=" to finish starting"
    elif [[ ${trait[${program_of[$id]}.idleTitle]} ]]; then
      read_title "$id"
      text="pid ${id%:*} (${process_title%"${process_title##*[! ]}"})"
    elif [[ ${role_of[$id]} == worker && ! ${told_at[$id]} && ${waits_for_requests[$id]} ]]; then
      text="the requests of $text"
    fi
    [[ ! ${unit_owner[${unit_of[$id]:-none}]} ]] || text="${unit_of[$id]}'s $text"
    description+=${description:+, }$text
  done
  ((count <= 5)) || description+=" and $((count - 5)) more"
}
