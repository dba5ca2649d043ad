# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: roles.sh forks.sh changes.sh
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

# plan_process STEP PID REACHED: REACHED is `named` by the step itself, `supervised`, or `under` a launcher.
plan_process() {
  local step=$1 pid=$2 reached=$3 id
  if ! identify "$pid" || is_off_limits "$pid"; then return 1; fi
  id=$process_id
  [[ ${id_of[$pid]} == "$id" ]] || add_to_table "$pid" new 2>/dev/null
  if [[ $reached != named ]] && ! leads_to_work "$step" "$pid"; then return 1; fi
  if [[ ${role_of[$id]} == worker || ${is_named[$id]} ]]; then return 0; fi
  [[ ${option[${owner_of[$id]}.signal]} != none ]] || return 0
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
    protect_once "$id"
  fi
  return 0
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
  [[ ${marks[$id.fork]} ]] || note_unit_of "$id"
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
    case $recognised_role in helper | host | pause) starts_nothing "$parent" || return 0 ;; esac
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
  thaw_if_left_frozen "$2"
  add_to_plan "$1" "$2" job
  record_process "$2"
  note_job_under "${parent_in_plan[$2]}" "$2"
  add_forks "$2"
}

add_launcher() {
  add_to_plan "$1" "$2" launcher
  is_named[$2]=1
  record_process "$2"
  note_launcher "$2"
  is_fork "$2" || note_job_under "${parent_in_plan[$2]}" "$2"
  protect_once "$2"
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
    if ! is_child "$child" "$pid" || is_helpers_fork "$child"; then continue; fi
    if is_piped_to "$child"; then piped+=("$child"); else first+=("$child"); fi
  done
  for child in "${first[@]}" "${piped[@]}"; do
    if is_piped_to "$child" && is_fed_by "$child" "$pid"; then
      continue
    elif [[ ${had_worker[$2]} ]] && is_piped_to "$child"; then
      is_helper "$child" || add_job "$1" "${id_of[$child]}"
    elif is_marked "$2.woken"; then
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
