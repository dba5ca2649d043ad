# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: processes.sh
signal_number=()

catches_signal() { read_stat "$1" && ((stat[31] >> (${signal_number[step]:=$(kill -l "${option[$step.signal]}")} - 1) & 1)); }

# A signal would end a shell and leave its program untold, unless it has a trap to pass it on. timeout would signal
# the program's pool too.
is_wrapper() {
  read_title "$1"
  case ${title##*/} in
    sudo | su | runuser | timeout) ;;
    sh | bash | dash) ! catches_signal "$1" ;;
    *) return 1 ;;
  esac
}

# Tracks the programs under a wrapper that act on the signal. Fails if there are none.
track_wrapped() {
  local folder child status=1
  is_wrapper "$1" || return 1
  for folder in /proc/[1-9]*; do
    child=${folder#/proc/}
    read_stat "$child" && [[ ${stat[1]} == "$1" ]] || continue
    track_wrapped "$child" || { catches_signal "$child" && track "$child"; } && status=0
  done
  return "$status"
}
