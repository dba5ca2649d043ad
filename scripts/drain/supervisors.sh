# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: units.sh
# A worker that is restarted would take new work, and lose it with the instance.
declare -A children_of watched_until restarters

# Sets `unit` to the system service that a pid runs in. A service inside a scope belongs to a container.
find_unit() {
  local controller path
  unit=
  while IFS=: read -r _ controller path; do
    [[ ${controller#name=systemd} == '' && $path/ == *.service/* ]] || continue
    path=$path/ && path=${path%%.service/*}
    [[ $path == *.scope/* ]] || unit=${path##*/}.service
  done 2>/dev/null <"/proc/$1/cgroup"
  [[ $unit && $unit != user@* ]]
}

# prevent_restarts IDS: turns Restart= off for their systemd units, until the next boot.
prevent_restarts() {
  local each unit checked changed=
  has_systemd || return 0
  find_unit $$
  checked=" $unit "
  for each in $1; do
    find_unit "${each%:*}" && [[ $checked != *" $unit "* ]] || continue
    checked+="$unit "
    show_unit "$unit" Restart && [[ ${property[Restart]} == no ]] && continue
    write_drop_in "$unit" no-restart Restart=no RestartForceExitStatus= && changed+=" $unit"
  done
  [[ $changed ]] && run_systemctl daemon-reload && step_log "turned off restarts of$changed"
}

# note_parent ID PARENT_PID: a parent that replaces a worker that has exited is some other supervisor.
note_parent() {
  local id stat earlier
  identify "$2" && ! is_off_limits "$2" || return 0
  if [[ ${quieted[step]} && ! ${restarters[$id]} ]]; then
    for earlier in ${children_of[$id]}; do
      is_running "$earlier" && continue
      restarters[$id]=1
      suspend_supervisor "$2"
      break
    done
  fi
  children_of[$id]+="$1 "
}

# Its busy workers would block on a full pipe, so what it was reading is read in its place.
suspend_supervisor() {
  local file flags
  kill -s STOP "$1" 2>/dev/null && log "Suspended pid $1, which kept restarting its workers" || return 0
  for file in "/proc/$1/fd/"*; do
    [[ -p $file && $file != */0 ]] && { read -r _ && read -r _ flags; } <"${file/fd/fdinfo}" && [[ $flags == *0 ]] || continue
    timeout $((TIMEOUT + LAST_CALL)) cat "$file" </dev/null >/dev/null 2>&1 &
    disown $!
  done 2>/dev/null
}

# Asked when all is idle: succeeds while a parent that outlived its worker may yet replace it.
restart_may_come() {
  local parent child status=1
  for parent in "${!children_of[@]}"; do
    [[ ! ${restarters[$parent]} ]] && is_running "$parent" || continue
    for child in ${children_of[$parent]}; do
      ! is_running "$child" && ((now < ${watched_until[$parent]:=$((now + 300))})) && status=0 && break
    done
  done
  return "$status"
}
