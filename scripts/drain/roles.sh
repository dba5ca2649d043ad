# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: signals.sh treatment.sh
# These questions decide a process's role.

# A program that is this young may not have set up its handlers yet.
readonly STARTING_TIME=500

# leads_to_work STEP PID: fails for a helper, and for a launcher that has nothing but helpers under it.
leads_to_work() {
  local child status=0
  if [[ ${finds_work_itself[${step_type[$1]}]} ]] && is_ignored_process "$2"; then return 1; fi
  if is_helper "$2"; then
    has_inherited_work "$1" "$2"
    return
  fi
  [[ $recognised_role == launcher ]] || return 0
  for child in ${children_of[$2]}; do
    is_child "$child" "$2" || continue
    leads_to_work "$1" "$child" && return 0
    status=1
  done
  return "$status"
}

# is_launcher STEP PID REACHED: a program that would die of the signal, and leave its children untold, is one too.
is_launcher() {
  local pid=$2 child
  has_inherited_work "$1" "$pid" && return 0
  recognise "$pid"
  case $recognised_role in
    supervisor | runner) return 0 ;;
    helper | host) has_matching_child "$pid"; return ;;
    launcher) [[ ${trait[$recognised.shell]} ]] || return 0 ;;
  esac
  if choose_signal "$@"; then
    looks_like_supervisor "$pid" "$chosen_signal" || would_end_its_program "$pid" "$chosen_signal"
    return
  fi
  recognise "$pid"
  [[ $recognised_role != launcher ]] || return 0
  for child in ${children_of[$pid]}; do
    is_child "$child" "$pid" && ! is_helper "$child" && [[ $recognised_role != pause ]] && return 0
  done
  return 1
}

has_matching_child() {
  local child
  for child in ${children_of[$1]}; do
    [[ ! ${leads_to_match[$child]} ]] || return 0
  done
  return 1
}

# looks_like_supervisor PID SIGNAL: it talks to no queue, and as it started it ran a launcher with a worker under it.
# If it passed the signal on, that launcher would die of it.
looks_like_supervisor() {
  local child pid
  for child in ${children_of[$1]}; do
    if ! is_child "$child" "$1" || ! started_together "${id_of[$1]}" "${id_of[$child]}"; then continue; fi
    recognise "$child"
    if [[ $recognised_role != launcher && ! ${trait[$recognised.startsNothing]} ]] || was_put_in_background "$child" "$1"; then continue; fi
    if [[ ${trait[$recognised.shell]} ]] && handles_signal "$child" "$2"; then continue; fi
    list_descendants "$child"
    for pid in "${descendants[@]}"; do
      if ! is_helper "$pid" && [[ $recognised_role != launcher ]] && handles_signal "$pid" "$2"; then
        has_sockets "$1" && return 1
        return 0
      fi
    done
  done
  return 1
}

# would_end_its_program PID SIGNAL: a trap would pass the signal to a program that dies of it. And a container's first
# process may exit before its program has, which ends the container.
would_end_its_program() {
  local pid status=1
  [[ ${children_of[$1]} ]] || return 1
  recognise "$1"
  if [[ ! ${trait[$recognised.shell]} ]]; then
    [[ ${container_at[$1]} ]] && ! has_sockets "$1" && wraps_another_program "$@"
    return
  fi
  only_passes_term_on "$1" || return 1
  list_descendants "$1"
  for pid in "${descendants[@]}"; do
    if is_fork "$pid" || is_helper "$pid" || [[ $recognised_role == pause ]]; then continue; fi
    status=0
    handles_signal "$pid" "$2" || continue
    [[ ${container_at[$1]} ]] && ! has_loop "$1"
    return
  done
  return "$status"
}

# wraps_another_program PID SIGNAL
wraps_another_program() {
  local child
  for child in ${children_of[$1]}; do
    [[ ! /proc/$child/exe -ef /proc/$1/exe ]] && started_together "${id_of[$1]}" "${id_of[$child]}" && ! is_helper "$child" &&
      ! was_put_in_background "$child" "$1" && handles_signal "$child" "$2" && return 0
  done
  return 1
}

started_together() { ((${2#*:} - ${1#*:} < STARTING_TIME)); }

# can_be_told STEP ID REACHED: a signal kills a program that has no handler. Under a launcher or in a loop, it is a job
# that will end by itself. Elsewhere nothing says that it ever will, so it gets the signal that the step asked for.
can_be_told() {
  local pid=${2%:*}
  choose_signal "$1" "$pid" "$3" && return 0
  is_behind_front_end "$1" && is_listening "$2" && return 0
  [[ $3 != under ]] || return 1
  is_older_than "$2" "$STARTING_TIME" || return 1
  ! is_under_a_loop "$pid"
}

is_under_a_loop() {
  local above=${parent_of[$1]}
  while recognise "$above" && [[ $recognised_role == launcher || $recognised_role == runner ]]; do
    if [[ $recognised_role == runner ]] || has_loop "$above"; then return 0; fi
    above=${parent_of[$above]}
  done
  return 1
}
