# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# After `other & exec program`, the program has a child that it knows nothing of, and will pass no signal to.

# has_inherited_work STEP PID: a program such as `tail -f` is often there only to keep a unit or a container alive.
# It then counts as a launcher, but one that is neither suspended nor waited for.
has_inherited_work() {
  local child
  starts_nothing "$2" || return 1
  for child in ${children_of[$2]}; do
    is_child "$child" "$2" && ! is_own_fork "$child" && leads_to_work "$1" "$child" && return 0
  done
  return 1
}

starts_nothing() {
  recognise "${1%:*}"
  [[ ${trait[$recognised.startsNothing]} ]]
}

# Redis saves its data in a fork.
is_own_fork() { starts_nothing "${parent_of[$1]}" && is_fork "$1" && [[ /proc/$1/exe -ef /proc/${parent_of[$1]}/exe ]]; }

# was_started_beside WORKER_ID PID: in a container a server stays a fork, since the first process may need it to the end.
was_started_beside() {
  local parent=${1%:*} program=${program_of[$1]}
  [[ ! ${trait[$program.shell]} && ${parent_of[$2]} == "$parent" ]] && ! is_fork "$2" || return 1
  if is_queue_worker "$2" && [[ $recognised != "$program" ]]; then return 0; fi
  [[ $recognised_role != host ]] && started_together "$1" "${id_of[$2]}" || return 1
  if [[ ${container_at[$parent]} ]] && ! is_queue_worker "$2" && is_listening "${id_of[$2]}"; then return 1; fi
  was_put_in_background "$2" "$parent" && return 0
  # Node takes QUIT back, and some servers catch it. The shell has also given a background program no input.
  answers_requests "$1" && step_covers "$@" && [[ -c /proc/$2/fd/0 && ! /proc/$2/exe -ef /proc/$parent/exe ]]
}

# step_covers WORKER_ID PID: these two steps ask only for the program that they name.
step_covers() {
  local type=${step_type[${owner_of[$1]}]}
  [[ $type != nginx && ($type != process || ${leads_to_match[$2]}) ]]
}

# was_put_in_background PID PARENT_PID: a shell starts a background program with INT and QUIT ignored. Most workers
# take INT back, and bash always ignores QUIT.
was_put_in_background() {
  local sign=QUIT
  recognise "$1"
  [[ ! ${trait[$recognised.shell]} ]] || sign=INT
  read_stat "$1" && mask_has "${process_stat[IGNORED]}" "$sign" &&
    read_stat "$2" && ! mask_has $((process_stat[IGNORED] | process_stat[CAUGHT])) QUIT
}

is_queue_worker() {
  recognise "$1"
  [[ $recognised_role == worker || $recognised_role == runner ]]
}

answers_requests() { [[ ${trait[${program_of[$1]}.role]} == server || ${trait[${program_of[$1]}.role]} == front-end ]]; }

# add_sibling WORKER_ID PID: an unknown program may be a sidecar, so it is told after the worker. But a container ends
# with its first process, so that is told after the work beside it.
add_sibling() {
  local id=${id_of[$2]} parent=${1%:*}
  step_covers "$@" || return 0
  parent_in_plan[$id]=${parent_in_plan[$1]}
  plan_process "${owner_of[$1]}" "$2" under
  if ! is_queue_worker "$2" && [[ ${command_of[$2]} != "${command_of[$parent]}" ]] &&
    { [[ ! ${container_at[$parent]} ]] || ! answers_requests "$1"; }; then
    wait_before_telling "$id" "$1"
  elif [[ ${container_at[$parent]} ]] && ! stays_up "$1"; then
    wait_before_telling "$1" "$id"
  fi
}
