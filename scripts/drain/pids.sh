# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# Pids are reused, so a process is known by an id: PID:START_TIME.

# Sets `stat` to the fields of /proc/PID/stat after the name, which may itself hold spaces and brackets.
read_stat() {
  local text=
  IFS= read -r -d '' text 2>/dev/null <"/proc/$1/stat"
  text=${text#*) }
  [[ $text != *')'* ]] || text=${text##*) }
  # shellcheck disable=SC2206
  stat=($text)
  [[ $text ]]
}

# Sets `id` and `stat` for a pid that has not exited. A zombie has, unless other threads live on.
identify() {
  read_stat "$1" && id=$1:${stat[19]} && [[ ${stat[0]} != [ZX] || ${stat[17]} -gt 1 ]]
}

is_running() {
  local id
  identify "${1%:*}" && [[ $id == "$1" ]]
}

identify $$
readonly SELF=$id
