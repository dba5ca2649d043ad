# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A suspended launcher can neither restart nor kill a worker, and leaves its exit status to be read. A restarter stays
# suspended to the end. Any other launcher is woken when the work under it has ended.
declare -A suspended is_restarter first_branch has_branches output_is_read
supervisors_have_turn='' read_pipes=()

readonly OUTPUT_LOG=/var/log/graceful-drain-output.log

# A launcher with work on two branches may kill one when the other ends, as foreman does.
note_branch() { [[ ${first_branch[$1]:=$2} == "$2" ]] || has_branches[$1]=1; }

protect_from() {
  local pid=${1%:*} program=${program_of[$1]}
  [[ ! ${suspended[$1]} && ! ${is_restarter[$1]} && ! ${trait[$program.startsNothing]} ]] || return 0
  if is_defined "disarm_$program" && before_change disarm "$1" && "disarm_$program" "$pid"; then
    is_restarter[$1]=disarmed
    log "Told ${name_of[$1]} to restart nothing"
  elif is_known_restarter "$1"; then
    stop_restarter "$1"
  elif can_pause "$1"; then
    suspend "$1"
  elif [[ ${has_branches[$1]} ]] && ! has_sockets "$pid"; then
    suspend "$1" && log "Suspended ${name_of[$1]}, which might end one worker when another exits"
    read_output_for "$1"
  fi
}

is_known_restarter() {
  case ${trait[${program_of[$1]}.role]} in
    supervisor | runner) return 0 ;;
    launcher) [[ ${trait[${program_of[$1]}.shell]} ]] && only_repeats_one_program "${1%:*}" ;;
    *) return 1 ;;
  esac
}

# Succeeds if nothing under the launcher can need it meanwhile: it has no terminal, and reads no pipe or socket.
can_pause() {
  local pid=${1%:*} program=${program_of[$1]}
  if ! read_stat "$pid" || ((process_stat[TERMINAL])) || would_be_hung_up "$pid"; then return 1; fi
  [[ ${trait[$program.role]} == launcher && ! ${trait[$program.shell]} && ! ${trait[$program.relaysOutput]} ]] && return 0
  list_read_pipes "$pid"
  ((${#read_pipes[@]} == 0)) && ! has_sockets "$pid"
}

# The kernel sends HUP to a process group that has a suspended member, when the group loses its last parent in the
# session. supervisord gives each program such a group, which then hangs on that program's exit.
would_be_hung_up() {
  local pid=$1 parent session
  while parent=${parent_of[$pid]:-0}; ((parent)) && [[ ${group_of[$parent]} == "${group_of[$1]}" ]]; do
    pid=$parent
  done
  may_exit "$parent" || { [[ $pid != "$1" ]] && may_exit "$pid"; } || return 1
  identify "$pid" && session=${process_stat[SESSION]} && identify "$parent" && [[ ${process_stat[SESSION]} == "$session" ]]
}

may_exit() { [[ ${role_of[${id_of[$1]:-none}]:-launcher} != launcher ]]; }

has_sockets() {
  local file
  for file in "/proc/$1/fd/"*; do
    [[ -S $file && $file != */[012] ]] && return 0
  done
  return 1
}

# Sets read_pipes to the pipes that a process reads from, apart from its standard input.
list_read_pipes() {
  local file flags
  read_pipes=()
  for file in "/proc/$1/fd/"*; do
    [[ -p $file && $file != */0 ]] || continue
    { read -r _ && read -r _ flags; } 2>/dev/null <"${file/fd/fdinfo}" && [[ $flags == *0 ]] && read_pipes+=("$file")
  done
}

suspend() { is_running "$1" && before_change suspend "$1" && kill -s STOP "${1%:*}" 2>/dev/null && suspended[$1]=1; }

wake() {
  [[ ${suspended[$1]} ]] || return 1
  unset "suspended[$1]"
  is_running "$1" && kill -s CONT "${1%:*}" 2>/dev/null
  return 0
}

# A step that only waits changes nothing, and neither does a probe.
stop_restarter() {
  is_restarter[$1]=stopped
  [[ ${option[${owner_of[$1]}.signal]} != none && $mode != probe ]] || return 0
  suspend "$1" || return 0
  mark "$1.restarter"
  log "Suspended ${name_of[$1]}, which would start more work"
  [[ ${trait[${program_of[$1]}.role]} == supervisor && ! ${trait[${program_of[$1]}.relaysOutput]} ]] || read_output_for "$1"
  request_look
}

# Workers would block on a full pipe, so what their launcher was reading is read in its place. tee goes on reading
# when the log cannot be written.
read_output_for() {
  local pipe seconds=$((deadline - epoch + LAST_CALL + AFTER_TIMEOUT + 600))
  [[ ! $INSTANCE_STAYS ]] || seconds=0
  list_read_pipes "${1%:*}"
  for pipe in "${read_pipes[@]}"; do
    [[ ! ${output_is_read[$pipe]} ]] || continue
    output_is_read[$pipe]=1
    (before_change reader "$1" && umask 077 && exec timeout "$seconds" tee -a "$OUTPUT_LOG" <"$pipe") >/dev/null 2>&1 &
    disown $!
  done
}

# serve_users_lines SECONDS_RUNNING: a suspended supervisor runs while one of the user's lines needs it. Whatever it
# starts meanwhile is drained too.
serve_users_lines() {
  local id
  for id in "${!is_restarter[@]}"; do
    [[ ${is_restarter[$id]} != disarmed ]] || continue
    if [[ $1 ]] && is_needed_by_line "$id" "$1"; then
      wake "$id" && log "Woke ${name_of[$id]} for one of your lines"
      is_restarter[$id]=serving supervisors_have_turn=yes
    elif [[ ${is_restarter[$id]} == serving ]]; then
      stop_restarter "$id"
      watch_launcher "$id"
    fi
  done
}

# The catalog names a supervisor's client. A line that is slow may be waiting for a supervisor that it does not know.
is_needed_by_line() {
  local program=${program_of[$1]} client
  case ${trait[$program.role]} in
    launcher | runner) return 1 ;;
    supervisor)
      for client in ${running_programs[${trait[$program.client]:-none}]}; do
        is_running "$client" && return 0
      done
      return 1 ;;
    *) (($2 >= 10)) ;;
  esac
}
