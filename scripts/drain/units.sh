# shellcheck shell=bash disable=SC2004,SC2034,SC2154
declare -A property unit_signal unit_has_stop_command unit_has_last_command unit_is_bound unit_was_stopping
systemctl_output='' found_unit='' systemd_has_hung=''

readonly DROP_IN=zzzz-graceful-drain-stop.conf

has_systemd() { [[ -d /run/systemd/system ]]; }

# Sets systemctl_output. A systemd that hangs must not carry the drain far past its deadline.
try_systemctl() {
  local limit status
  read_clock
  limit=$((deadline - epoch)) systemctl_output=''
  if [[ $systemd_has_hung ]] && [[ $in_last_call || $limit -le 0 ]]; then return 1; fi
  systemctl_output=$(timeout --signal=KILL $((limit < 5 ? 5 : limit > 30 ? 30 : limit)) systemctl "$@" 2>&1)
  status=$?
  ((status != 137)) || systemd_has_hung=yes
  return "$status"
}

# run_systemctl STEP ARGUMENT...
run_systemctl() {
  try_systemctl "${@:2}" && return 0
  step_problem "$1" step-failed "systemctl ${*:2} failed: ${systemctl_output:-no answer}"
  return 1
}

# Sets property[NAME] from lines of NAME=VALUE.
parse_properties() {
  local rest=$1$'\n' line
  property=()
  while [[ $rest ]]; do
    line=${rest%%$'\n'*} rest=${rest#*$'\n'}
    [[ $line != [A-Z]*=* ]] || property[${line%%=*}]+=${line#*=}
  done
}

# show_unit UNIT NAME,NAME...: sets property[NAME].
show_unit() {
  property=()
  try_systemctl show --property="$2" -- "$1" && parse_properties "$systemctl_output"
}

# Sets found_unit to the system service that a pid runs in. A service inside a scope belongs to a container.
find_unit() {
  local path
  found_unit=''
  has_systemd || return 1
  read_control_group "$1"
  path=$control_group/
  [[ $path == *.service/* ]] || return 1
  path=${path%%.service/*}
  [[ $path != *.scope/* && $path != */user@* ]] && found_unit=${path##*/}.service
}

# Notes how a unit would be stopped, before a drop-in of ours hides that.
read_unit_once() {
  local signal
  [[ ! ${unit_signal[$1]} ]] || return 0
  show_unit "$1" ActiveState,KillSignal,ExecStop,ExecStopPost,BindsTo || return 1
  signal=${property[KillSignal]:-15}
  if [[ ${property[ExecStop]} =~ argv\[\]=[^\;]*kill\ +(-s\ +|--signal[=\ ]|-)(SIG)?([A-Z0-9]+)\ [^\;]*MAINPID ]]; then
    signal=${BASH_REMATCH[3]}
  fi
  [[ $signal != [0-9]* ]] || signal=$(kill -l "$signal")
  [[ $signal != KILL && $signal != CONT ]] || signal=TERM
  if recall_mark "$1.signal"; then signal=$recalled; else mark "$1.signal" "$signal"; fi
  unit_signal[$1]=$signal unit_has_stop_command[$1]=${property[ExecStop]:+yes} unit_is_bound[$1]=${property[BindsTo]}
  unit_has_last_command[$1]=${property[ExecStopPost]:+yes}
  [[ ${property[ActiveState]} != deactivating ]] || unit_was_stopping[$1]=yes
}

# write_drop_in STEP UNIT SETTING...: the last file by name wins, so this one sorts after override.conf.
write_drop_in() {
  local folder=/run/systemd/system/$2.d
  before_change drop_in "$2" || return 1
  { mkdir -p "$folder" && printf '%s\n' '[Service]' "${@:3}" >"$folder/$DROP_IN"; } 2>/dev/null && return 0
  step_problem "$1" step-failed "could not write to $folder, so systemd may restart or kill the work; is /run full?"
  return 1
}
