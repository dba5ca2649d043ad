# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# LOOK. This is the one table of the instance's processes, by pid. Everything else asks it.
# A process keeps the parent that it was first seen with. changed_pids are new since the last scan, or have a new title.
declare -A command_of parent_of children_of group_of id_of fingerprint_of
changed_pids=() descendants=() own_ancestors='' control_group='' scanned_ahead_at=''

# One read for each process shows whether it has changed, which keeps a scan of thousands cheap. So does REPLY,
# which keeps its spaces with no change of IFS.
scan_processes() {
  local folders=(/proc/[1-9]*) pid REPLY
  changed_pids=()
  ((${#fingerprint_of[@]} <= 2 * ${#folders[@]} + 500)) || clear_table
  [[ ! $scanned_ahead_at ]] || forget_what_is_stale
  for pid in "${folders[@]#/proc/}"; do
    REPLY=
    read -r <"/proc/$pid/cmdline"
    [[ ${fingerprint_of[$pid]} == ":$REPLY" ]] || add_to_table "$pid" "$REPLY"
  done 2>/dev/null
  [[ $scanned_ahead_at ]] || return 0
  scanned_ahead_at='' changed_pids=()
  for pid in "${folders[@]#/proc/}"; do
    [[ ${fingerprint_of[$pid]} == : || ! ${id_of[$pid]} ]] || changed_pids+=("$pid")
  done
}

clear_table() { command_of=() parent_of=() children_of=() group_of=() id_of=() fingerprint_of=(); }

# The first scan costs most, so it can be made early. Nothing acts on it: the next scan gives every process as new.
scan_ahead() {
  scan_processes
  scanned_ahead_at=$now
}

# A process whose parent has exited has a new parent by now, and after a long wait a pid may be another process's.
forget_what_is_stale() {
  local parent pid
  read_clock
  ((now < scanned_ahead_at + 200)) || clear_table
  for parent in "${!children_of[@]}"; do
    ! has_program "$parent" || continue
    for pid in ${children_of[$parent]}; do unset "fingerprint_of[$pid]" "id_of[$pid]"; done
    unset "children_of[$parent]"
  done
}

# Kernel threads and zombies have no command line.
add_to_table() {
  local name='' parent group started
  fingerprint_of[$1]=:$2
  [[ $2 ]] || return 0
  # This is several times quicker than read_stat, and is right unless the name holds a space or a bracket.
  read -r _ name _ parent group _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ started _ <"/proc/$1/stat"
  if [[ $name != *')' || $parent$group == *[!0-9]* || ! $started ]]; then
    identify "$1" || return 0
    parent=${process_stat[PARENT]} group=${process_stat[GROUP]} started=${process_stat[STARTED]}
  fi
  if [[ ${id_of[$1]} != "$1:$started" ]]; then
    id_of[$1]=$1:$started parent_of[$1]=$parent
    children_of[$parent]+="$1 "
  fi
  read_command "$1"
  group_of[$1]=$group command_of[$1]=$process_command
  changed_pids+=("$1")
}

# Makes the next scan read this pid afresh, since another process may get it.
forget_pid() { unset "fingerprint_of[$1]"; }

# is_child PID PARENT_PID: the table lists children that have since exited.
is_child() { [[ ${parent_of[$1]} == "$2" ]] && is_running "${id_of[$1]}"; }

# Sets `descendants` to pids, parents first.
list_descendants() {
  local next=0 parent=$1 child
  descendants=()
  while [[ $parent ]]; do
    for child in ${children_of[$parent]}; do
      is_child "$child" "$parent" && descendants+=("$child")
    done
    parent=${descendants[next++]}
  done
}

# Init, the drain's own processes, and the SSM agent above it are never work.
is_off_limits() {
  local pid=$$
  if [[ ! $own_ancestors ]]; then
    while own_ancestors+=" $pid " && read_stat "$pid"; do
      pid=${process_stat[PARENT]}
    done
  fi
  [[ $1 == [01] || $own_ancestors == *" $1 "* ]] || belongs_to_a_drain "$1" || is_spared "$1"
}

# Sets control_group to the path that systemd or Docker has put a process in.
read_control_group() {
  local rows=() row
  control_group=''
  mapfile -t rows 2>/dev/null <"/proc/$1/cgroup"
  for row in "${rows[@]}"; do
    [[ $row == 0::/?* || $row == *:name=systemd:* ]] && control_group=${row#*:*:}
  done
}
