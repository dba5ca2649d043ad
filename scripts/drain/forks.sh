# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: siblings.sh
# What runs under a worker is its own business, and drops its work if it is signalled too. So it is only waited for.

# add_forks PARENT_ID [PID]: the children of PID, which is the parent itself unless it is given.
add_forks() {
  local child pid=${2:-${1%:*}}
  for child in ${children_of[$pid]}; do
    is_child "$child" "$pid" && ! is_helpers_fork "$child" && add_fork "$1" "$child"
  done
}

# add_fork PARENT_ID PID
add_fork() {
  local id=${id_of[$2]} step=${owner_of[$1]}
  [[ ${role_of[$id]} != worker && ! ${marks[$id.fork]} ]] || return 0
  ! is_ignored_process "$2" || return 0
  if is_helper "$2" || [[ $recognised_role == pause ]]; then
    if starts_nothing "$2"; then add_forks "$1" "$2"; fi
    return
  fi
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

is_under_workload() {
  local id=$1
  while [[ $id != top ]]; do
    is_workload "${program_of[$id]}" && return 0
    id=${parent_in_plan[$id]}
  done
  return 1
}
