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

# is_own_fork PID: a shell's subshell is a fork too, but it still runs the shell.
is_own_fork() { is_fork "$1" && { [[ /proc/$1/exe -ef /proc/${parent_of[$1]}/exe ]] || ! has_program "$1"; }; }

# Redis saves its data in a fork.
is_helpers_fork() { starts_nothing "${parent_of[$1]}" && is_own_fork "$1"; }

# was_started_beside WORKER_ID PID: a server stays a fork if a container's first process may need it to the end, or if
# a program such as Passenger would start it again.
was_started_beside() {
  local parent=${1%:*} program=${program_of[$1]}
  [[ ! ${trait[$program.shell]} && ${parent_of[$2]} == "$parent" ]] && ! is_own_fork "$2" || return 1
  if is_queue_worker "$2"; then
    [[ $recognised == "$program" ]] || return 0
  elif [[ $recognised_role == host ]] || { { [[ ${container_at[$parent]} ]] || stays_up "$1"; } && is_listening "${id_of[$2]}"; }; then
    return 1
  fi
  is_fork "$2" && return 0
  if answers_requests "$1" && step_covers "$@"; then
    was_started_beside_a_server "$@"
  else
    started_together "$1" "${id_of[$2]}" && was_put_in_background "$2" "$parent"
  fi
}

# A server may catch QUIT, and Node takes it back. But a background program also has no input, and the master of a pool
# runs nothing for a request.
was_started_beside_a_server() {
  local child
  [[ -c /proc/$2/fd/0 ]] || return 1
  ignores_the_keyboard "$2" && ! ignores_the_keyboard "${1%:*}" && return 0
  [[ ! /proc/$2/exe -ef /proc/${1%:*}/exe ]] || return 1
  started_together "$1" "${id_of[$2]}" && return 0
  for child in ${children_of[${1%:*}]}; do
    is_own_fork "$child" && return 0
  done
  return 1
}

# step_covers WORKER_ID PID: these two steps ask only for the program that they name.
step_covers() {
  local type=${step_type[${owner_of[$1]}]}
  [[ $type != nginx && ($type != process || ${leads_to_match[$2]}) ]]
}

# was_put_in_background PID PARENT_PID
was_put_in_background() {
  ignores_the_keyboard "$1" && read_stat "$2" && ! mask_has $((process_stat[IGNORED] | process_stat[CAUGHT])) QUIT
}

# A shell starts a background program with INT and QUIT ignored. Most workers take INT back, and bash always ignores QUIT.
ignores_the_keyboard() {
  local sign=QUIT
  recognise "$1"
  [[ ! ${trait[$recognised.shell]} ]] || sign=INT
  read_stat "$1" && mask_has "${process_stat[IGNORED]}" "$sign"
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
  if ! is_queue_worker "$2" && [[ ${role_of[$id]} != launcher && ${command_of[$2]} != "${command_of[$parent]}" ]] &&
    { [[ ! ${container_at[$parent]} ]] || ! answers_requests "$1"; }; then
    wait_before_telling "$id" "$1"
  elif [[ ${container_at[$parent]} ]] && ! stays_up "$1"; then
    wait_before_telling "$1" "$id"
  fi
}
