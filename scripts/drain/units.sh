# shellcheck shell=bash disable=SC2015,SC2034,SC2154
declare -A property

has_systemd() { [[ -d /run/systemd/system ]]; }

# Sets `systemctl_output`. A systemd that hangs must not carry the drain far past its deadline.
try_systemctl() {
  local limit=$((deadline - epoch))
  systemctl_output=$(timeout --signal=KILL $((limit < 5 ? 5 : limit > 30 ? 30 : limit)) systemctl "$@" 2>&1)
}

run_systemctl() {
  try_systemctl "$@" && return 0
  step_problem step-failed "systemctl $* failed: ${systemctl_output:-no answer}"
  return 1
}

# show_unit UNIT NAME,NAME...: sets property[NAME].
show_unit() {
  local line
  property=()
  try_systemctl show --property="$2" -- "$1" || return 1
  while read -r line; do
    [[ $line != [A-Z]*=* ]] || property[${line%%=*}]=${line#*=}
  done <<<"$systemctl_output"
}

# write_drop_in UNIT NAME SETTING...: the last file by name wins, so this one sorts after override.conf.
write_drop_in() {
  local folder=/run/systemd/system/$1.d
  mkdir -p "$folder" && printf '%s\n' '[Service]' "${@:3}" >"$folder/zzzz-graceful-drain-$2.conf" && return 0
  step_problem step-failed "could not write to $folder"
  return 1
}
