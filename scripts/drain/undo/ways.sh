# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: services.sh undo/programs.sh
# A worker that has been told never takes work again, so something has to start a new one. That is its way back: the
# nearest loop, supervisor, container or unit above it. The root is the topmost process that this would replace.
way_back=() way_root='' refusal=''

# can_resume ID: sets way_back to an entry for the journal, or `refusal` to the reason that there is none.
can_resume() {
  refusal=''
  if [[ ${handler_of[$1]} == none ]]; then
    refusal="it has no handler for ${signal_of[$1]}, which would end its job"
  elif [[ ${role_of[$1]} == worker ]] && supervises_a_program_with_no_handler "$1"; then
    refusal="it seems to supervise a program that has no handler for ${signal_of[$1]}"
  elif is_under_pm2 "${1%:*}"; then
    refusal="pm2 restarts nothing, ever again, once it has been told to hold back"
  elif ! find_way_back "${1%:*}"; then
    : "${refusal:=it has no supervisor that could start it again}"
  fi
  [[ ! $refusal ]]
}

# It talks to no queue, and has run that program since it started.
supervises_a_program_with_no_handler() {
  local pid
  if is_workload "${program_of[$1]}" || has_sockets "${1%:*}"; then return 1; fi
  list_descendants "${1%:*}"
  for pid in "${descendants[@]}"; do
    if is_fork "$pid" || is_helper "$pid" || [[ $recognised_role == launcher || $recognised_role == pause ]]; then continue; fi
    started_together "$1" "${id_of[$pid]}" && ! handles_signal "$pid" "${signal_of[$1]}" && return 0
  done
  return 1
}

is_under_pm2() {
  local pid=$1
  while ((pid > 1)); do
    recognise "$pid" && [[ $recognised == pm2 ]] && return 0
    pid=${parent_of[$pid]:-0}
  done
  return 1
}

find_way_back() {
  local pid=$1 below=''
  while ((pid > 1)); do
    way_root=${id_of[$pid]}
    [[ ! ${has_way_back[$way_root]} ]] || return 0
    if starts_work_again "$pid"; then
      way_back=(restart_loop "$way_root")
      return 0
    fi
    recognise "$pid"
    [[ $recognised_role != host ]] || return 1
    if [[ $below ]] && is_defined "find_way_under_$recognised" && "find_way_under_$recognised" "$pid" "$below"; then
      way_root=${id_of[$below]}
      has_nothing_else_under "$below" "its supervisor's program"
      return
    elif [[ ${container_at[$pid]} ]]; then
      find_way_of_container "$pid"
      return
    fi
    below=$pid pid=${parent_of[$pid]:-0}
  done
  find_way_of_unit "$below"
}

# A loop does not start a worker again that its shell has put in the background, or that comes before the loop.
starts_work_again() {
  local id=${id_of[$1]}
  if [[ ${role_of[$id]} != launcher ]] || has_had_a_stop_signal "$id"; then return 1; fi
  recognise "$1"
  [[ $recognised_role != runner ]] || return 0
  is_endless "$id" && [[ ! $shell_script =~ [^\&\>]\&[^\&\>] && ! $shell_script =~ do$SPACE+sleep\ [^\;[:space:]]+${COMMAND_END}done ]]
}

find_way_of_container() {
  local container=${container_at[$1]}
  way_root=${id_of[$1]} way_back=(restart_container "${id_of[$1]}" "$container")
  if [[ ${container_details[$container]} == *'"AutoRemove":true'* ]]; then
    refusal="container ${container_name[$container]} removes itself when it exits"
    return 1
  fi
  has_nothing_else_under "$1" "container ${container_name[$container]}"
}

# A program that was left behind in a unit, as by cron or cloud-init, does not come back with that unit.
find_way_of_unit() {
  local unit pid
  find_unit "$1" || return 1
  unit=$found_unit
  show_unit "$unit" "MainPID,Type,Transient,$START_TIMES" && [[ ${property[Transient]} != yes ]] || return 1
  [[ ${property[MainPID]} == "$1" || ${property[Type]} == forking || (${property[Type]} == oneshot && ${unit_owner[$unit]}) ]] || return 1
  read_start_times
  way_root=${id_of[$1]} way_back=(restart_unit "${id_of[$1]}" "$unit" "$start_times")
  for pid in ${children_of[1]}; do
    if is_child "$pid" 1 && find_unit "$pid" && [[ $found_unit == "$unit" ]]; then has_nothing_else_under "$pid" "$unit" || return 1; fi
  done
}

# These change whenever a unit is started, and old versions of systemd have them too.
readonly START_TIMES=ExecMainStartTimestampMonotonic,InactiveExitTimestampMonotonic
start_times=''

read_start_times() { start_times=${property[${START_TIMES%,*}]},${property[${START_TIMES#*,}]}; }

# has_nothing_else_under PID WHAT: a restart must end nothing but the quieted work, and helpers that serve nobody else.
has_nothing_else_under() {
  local id=${id_of[$1]} child name=''
  case ${role_of[$id]} in worker | job) return 0 ;; esac
  if [[ ! ${role_of[$id]} ]] && ! is_expendable "$1"; then
    read -r name 2>/dev/null <"/proc/$1/comm"
    refusal="it shares $2 with pid $1 ($name), which a restart would end"
    return 1
  fi
  for child in ${children_of[$1]}; do
    if is_child "$child" "$1"; then has_nothing_else_under "$child" "$2" || return 1; fi
  done
}

is_expendable() {
  is_piped_to "$1" && return 0
  recognise "$1"
  [[ $recognised_role == pause || $recognised_role == launcher ]] || { is_helper "$1" && ! is_listening "${id_of[$1]}"; }
}
