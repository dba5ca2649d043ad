# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: signals.sh treatment.sh
# PLAN. Each process that matters gets one role and one owning step. Every other process is a bystander.
#   worker    is told once to finish, and is waited for
#   job       is only waited for: a worker's fork, a program with no handler, what a launcher runs afterwards
#   launcher  is above the work, as a shell or a supervisor is. It is never told in a worker's place
# The plan is a tree of ids with the shape of the process tree. Its root is `top`, and it lists only what is still active.
declare -A role_of owner_of program_of name_of parent_in_plan active_children is_active
# A named process was found by a step, or under one that was. An undecided job becomes a worker if it gains a handler.
declare -A is_named undecided
# A step that searches by pattern sets this for the pids that match (named), and for their ancestors (under).
declare -A leads_to_match

# A program that is this young may not have set up its handlers yet.
readonly STARTING_TIME=500

# plan_process STEP PID REACHED: REACHED is `named` by the step itself, `supervised`, or `under` a launcher.
plan_process() {
  local step=$1 pid=$2 reached=$3 id
  if ! identify "$pid" || is_off_limits "$pid"; then return 1; fi
  id=$process_id
  [[ ${id_of[$pid]} == "$id" ]] || add_to_table "$pid" new
  if [[ $reached != named ]] && ! leads_to_work "$step" "$pid"; then return 1; fi
  if [[ ${role_of[$id]} == worker || ${is_named[$id]} ]]; then return 0; fi
  if is_marked "$id.fork"; then
    [[ ${role_of[$id]} ]] || add_job "$step" "$id"
    return 0
  fi
  unset "undecided[$id]"
  recognise "$pid"
  if [[ ${option[$step.signal]} == none || $recognised_role == job ]]; then
    add_job "$step" "$id"
  elif is_workload "$recognised"; then
    add_worker "$step" "$id" "$reached"
  elif is_launcher "$step" "$pid" "$reached"; then
    add_launcher "$step" "$id"
  elif can_be_told "$step" "$id" "$reached"; then
    add_worker "$step" "$id" "$reached"
  else
    add_job "$step" "$id"
    undecided[$id]=$reached
  fi
  return 0
}

# leads_to_work STEP PID: fails for a helper, and for a launcher that has nothing but helpers under it.
leads_to_work() {
  local child status=0
  if [[ ${finds_work_itself[${step_type[$1]}]} ]] && is_ignored_process "$2"; then return 1; fi
  ! is_helper "$2" || return 1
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
  recognise "$pid"
  case $recognised_role in
    supervisor | runner) return 0 ;;
    helper | host) has_matching_child "$pid"; return ;;
    launcher) [[ ${trait[$recognised.shell]} ]] || return 0 ;;
  esac
  if choose_signal "$@"; then
    looks_like_supervisor "$pid" "$chosen_signal"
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
    [[ $recognised_role == launcher ]] || continue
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

started_together() { ((${2#*:} - ${1#*:} < STARTING_TIME)); }

# can_be_told STEP ID REACHED: a signal kills a program that has no handler. Under a launcher or in a loop, it is a job
# that will end by itself. Elsewhere nothing says that it ever will, so it gets the signal that the step asked for.
can_be_told() {
  local pid=${2%:*} above=${parent_of[${2%:*}]}
  choose_signal "$1" "$pid" "$3" && return 0
  is_behind_front_end "$1" && is_listening "$2" && return 0
  [[ $3 != under ]] || return 1
  is_older_than "$2" "$STARTING_TIME" || return 1
  while recognise "$above" && [[ $recognised_role == launcher || $recognised_role == runner ]]; do
    if [[ $recognised_role == runner ]] || has_loop "$above"; then return 1; fi
    above=${parent_of[$above]}
  done
}

# add_to_plan STEP ID ROLE
add_to_plan() {
  local id=$2 pid=${2%:*} name=''
  role_of[$id]=$3 owner_of[$id]=$1
  recognise "$pid"
  program_of[$id]=$recognised
  # Arguments may hold secrets, so the log gets only the program's name.
  read -r name 2>/dev/null <"/proc/$pid/comm"
  ! is_workload "$recognised" || name=$recognised
  name_of[$id]="pid $pid ($name)"
  [[ ${parent_in_plan[$id]} ]] || add_parent_to_plan "$1" "$id"
  activate "$id"
}

add_parent_to_plan() {
  local parent=${parent_of[${2%:*}]:-1} parent_id
  parent_id=${id_of[$parent]}
  parent_in_plan[$2]=top
  [[ $parent_id ]] || return 0
  if [[ ! ${role_of[$parent_id]} ]]; then
    recognise "$parent"
    case $recognised_role in helper | host | pause) return 0 ;; esac
    if is_off_limits "$parent" || ! is_running "$parent_id"; then return 0; fi
    add_to_plan "$1" "$parent_id" launcher
    note_launcher "$parent_id"
  fi
  parent_in_plan[$2]=$parent_id
}

activate() {
  local id=$1
  while [[ $id != top && ! ${is_active[$id]} ]]; do
    is_active[$id]=1
    active_children[${parent_in_plan[$id]}]+="$id "
    id=${parent_in_plan[$id]}
  done
}

# add_worker STEP ID REACHED
add_worker() {
  add_to_plan "$1" "$2" worker
  choose_treatment "$@"
  record_process "$2"
  note_worker_under "${parent_in_plan[$2]}" "$2"
  add_forks "$2"
}

add_job() {
  add_to_plan "$1" "$2" job
  record_process "$2"
  note_job_under "${parent_in_plan[$2]}" "$2"
  add_forks "$2"
}

# add_forks ID: what a worker has started is its own business, and drops its work if it is signalled too.
add_forks() {
  local child
  for child in ${children_of[${1%:*}]}; do
    is_child "$child" "${1%:*}" && add_fork "$1" "$child"
  done
}

# add_fork PARENT_ID PID
add_fork() {
  local id=${id_of[$2]} step=${owner_of[$1]}
  [[ ${role_of[$id]} != worker && ! ${marks[$id.fork]} ]] || return 0
  if is_ignored_process "$2" || is_helper "$2" || [[ $recognised_role == pause ]]; then return; fi
  # A known program does not count on a stranger above it to pass the right signal on.
  if is_workload "$recognised" && ! is_under_workload "$1" && [[ ${option[$step.signal]} != none ]]; then
    add_worker "$step" "$id" under
    return
  fi
  if [[ ${role_of[$1]} == worker ]] && was_started_beside "$1" "$2"; then
    add_sibling "$1" "$2"
    return
  fi
  [[ ${parent_in_plan[$id]} ]] || parent_in_plan[$id]=$1
  if [[ ${role_of[$1]} == worker || ${marks[$1.fork]} ]]; then mark "$id.fork"; fi
  add_job "$step" "$id"
}

# was_started_beside WORKER_ID PID: after `other & exec worker` the worker has a child that it knows nothing of. The
# shell has left its sign on it, since it starts a background program with QUIT ignored.
was_started_beside() {
  [[ ! ${trait[${program_of[$1]}.shell]} && ${parent_of[$2]} == "${1%:*}" ]] && started_together "$1" "${id_of[$2]}" &&
    ! is_fork "$2" && mask_has "${process_stat[IGNORED]}" QUIT &&
    read_stat "${1%:*}" && ! mask_has $((process_stat[IGNORED] | process_stat[CAUGHT])) QUIT
}

# add_sibling WORKER_ID PID: another program may be a sidecar, so it is told after the worker.
add_sibling() {
  local step=${owner_of[$1]} id=${id_of[$2]}
  [[ ${step_type[step]} != process || ${leads_to_match[$2]} ]] || return 0
  parent_in_plan[$id]=${parent_in_plan[$1]}
  plan_process "$step" "$2" under
  [[ ${command_of[$2]} == "${command_of[${1%:*}]}" ]] || wait_before_telling "$id" "$1"
}

is_under_workload() {
  local id=$1
  while [[ $id != top ]]; do
    is_workload "${program_of[$id]}" && return 0
    id=${parent_in_plan[$id]}
  done
  return 1
}

add_launcher() {
  add_to_plan "$1" "$2" launcher
  is_named[$2]=1
  record_process "$2"
  note_launcher "$2"
  plan_children "$1" "$2"
}

become_launcher() {
  role_of[$1]=launcher is_named[$1]=1
  record_process "$1"
  note_launcher "$1"
}

# The programs at the far end of a pipeline come last: they end when the worker's output does.
plan_children() {
  local pid=${2%:*} child first=() piped=() reached=under only_matching=''
  [[ ${trait[${program_of[$2]}.role]} != supervisor ]] || reached=supervised
  ! has_matching_child "$pid" || only_matching=yes
  for child in ${children_of[$pid]}; do
    is_child "$child" "$pid" || continue
    if is_piped_to "$child"; then piped+=("$child"); else first+=("$child"); fi
  done
  for child in "${first[@]}" "${piped[@]}"; do
    if is_piped_to "$child" && is_fed_by "$child" "$pid"; then
      continue
    elif [[ ${had_worker[$2]} ]] && is_piped_to "$child"; then
      is_helper "$child" || add_job "$1" "${id_of[$child]}"
    elif is_marked "$2.resumed"; then
      follow_launcher_child "$2" "$child"
    elif [[ ! $only_matching || ${leads_to_match[$child]} ]]; then
      plan_process "$1" "$child" "${leads_to_match[$child]:-$reached}"
    fi
  done
}

is_piped_to() {
  recognise "${parent_of[$1]}"
  [[ ${trait[$recognised.shell]} && -p /proc/$1/fd/0 && ! /proc/$1/fd/0 -ef /proc/${parent_of[$1]}/fd/0 ]]
}

# is_fed_by PID LAUNCHER_PID: a program that takes the launcher's own output ends only after the launcher.
is_fed_by() { [[ /proc/$1/fd/0 -ef /proc/$2/fd/1 || /proc/$1/fd/0 -ef /proc/$2/fd/2 ]]; }

# Places what has appeared, or changed, under a process that is in the plan.
follow_changes() {
  local pid id parent
  for pid in "${changed_pids[@]}"; do
    id=${id_of[$pid]} parent=${id_of[${parent_of[$pid]}]:-none}
    if [[ ${role_of[$id]} == launcher && ${is_named[$id]} ]] && ! is_same_launcher "$id"; then
      unset "is_named[$id]"
      plan_process "${owner_of[$id]}" "$pid" supervised
    elif [[ ${role_of[$parent]} == launcher && ${role_of[$id]:-job} == job ]]; then
      follow_launcher_child "$parent" "$pid"
    elif [[ ${role_of[$id]} ]]; then
      continue
    elif [[ ${role_of[$parent]} ]]; then
      add_fork "$parent" "$pid"
    else
      follow_orphan "$pid"
    fi
  done
}

# A shell that has run `exec` is the same process with another program.
is_same_launcher() {
  recognise "${1%:*}"
  [[ $recognised == "${program_of[$1]}" ]]
}

# A fork whose worker exited before the next scan has only its process group to show where it came from.
follow_orphan() {
  local group=${group_of[$1]} worker
  worker=${worker_in_group[$group]}
  if [[ $worker && $group != "$1" && ${group_of[${parent_of[$1]}]} != "$group" ]] && ! is_off_limits "$1"; then
    add_fork "$worker" "$1"
  fi
}

# Looks again at the jobs that may yet turn out to be workers.
reconsider_jobs() {
  local id
  for id in "${!undecided[@]}"; do
    if is_running "$id"; then plan_process "${owner_of[$id]}" "${id%:*}" "${undecided[$id]}"; else unset "undecided[$id]"; fi
  done
}
