# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# An instance that stays keeps serving, so front ends and servers are spared. A deploy also spares each worker that
# could not be brought back, and a resume spares all that its quiet has not told.
declare -A is_left_out serving_reason checked_in_look resumed_roots
only_resumed_roots=''

# It is asked in the middle of other questions, so it keeps their results as they are.
is_spared() {
  local id=${id_of[$1]} process_id process_stat recognised recognised_role found_unit descendants
  [[ $id && ! ${role_of[$id]} ]] || return 1
  if [[ $only_resumed_roots ]]; then
    is_under_resumed_root "$1" && return 1
    return 0
  fi
  ! is_marked "$id.fork" && only_serves "$1"
}

is_under_resumed_root() {
  local pid=$1
  while ((pid > 1)); do
    [[ ${resumed_roots[${id_of[$pid]:-none}]} ]] && return 0
    pid=${parent_of[$pid]:-0}
  done
  return 1
}

only_serves() {
  local id=${id_of[$1]}
  [[ ! ${is_left_out[$id]} && ! ${serving_reason[$id]} ]] || return 0
  recognise "$1"
  case $recognised_role in
    front-end | server) serving_reason[$id]="$recognised answers requests" ;;
    worker | runner | job | host) return 1 ;;
    helper | pause) starts_nothing "$1" && has_only_servers_under "$1" ;;
    launcher | supervisor) has_only_servers_under "$1" ;;
    *) unknown_program_serves "$id" ;;
  esac
}

has_only_servers_under() {
  local child status=1
  for child in ${children_of[$1]}; do
    is_child "$child" "$1" || continue
    if only_serves "$child"; then
      status=0
    elif ! is_helper "$child" && [[ $recognised_role != pause ]]; then
      return 1
    fi
  done
  return "$status"
}

# Beanstalk's web process may still be starting, and listen on nothing yet.
unknown_program_serves() {
  local name='' pid=${1%:*}
  [[ ${checked_in_look[$1]} != "$look_count" ]] || return 1
  checked_in_look[$1]=$look_count
  read -r name 2>/dev/null <"/proc/$pid/comm"
  if is_listening "$1"; then
    serving_reason[$1]="$name listens on ${listeners% }"
  elif find_unit "$pid" && [[ $found_unit == web.service ]]; then
    serving_reason[$1]="$name runs in web.service"
  else
    return 1
  fi
}

report_servers() {
  local id
  for id in "${!serving_reason[@]}"; do
    [[ ${serving_reason[${id_of[${parent_of[${id%:*}]}]:-none}]} ]] || log "Left pid ${id%:*} serving: ${serving_reason[$id]}"
  done
}
