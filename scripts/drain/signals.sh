# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: shells.sh
declare -A signal_numbers
signal_number=0

find_signal_number() { signal_number=${signal_numbers[$1]:=$(kill -l "$1" 2>/dev/null || echo 0)}; }

# mask_has MASK SIGNAL: the mask is empty if its process has just exited.
mask_has() {
  find_signal_number "$2"
  ((signal_number > 0 && ${1:-0} >> (signal_number - 1) & 1))
}

# handles_signal PID SIGNAL: a program that blocks a signal reads it from a descriptor instead.
handles_signal() {
  recognise "$1"
  read_stat "$1" || return 1
  if [[ ${trait[$recognised.shell]} ]]; then
    shell_traps "$1" "$2" "${process_stat[CAUGHT]}"
  else
    mask_has $((process_stat[CAUGHT] | process_stat[BLOCKED])) "$2"
  fi
}

# Most runtimes catch TERM whether or not the program asked for it. The catalog names those that do not.
surely_handles_signal() { handles_signal "$1" "$2" && [[ " ${trait[$recognised.honestSignals]} " == *" $2 "* ]]; }

# signal_once STEP SIGNAL ID: a second TERM makes Celery and others drop their work. The mark and the signal come from
# a process group of their own, so that a kill of this script cannot fall between them.
signal_once() {
  local pid=${3%:*} status
  ! is_marked "$3.$2" && is_running "$3" && before_change signal "$3" || return 0
  set -m
  (
    mark_once "$3.$2" || exit 2
    read_stat "$pid"
    kill -s "$2" "$pid" || exit 1
    # A suspended process would never act on it.
    [[ ${process_stat[STATE]} != T || $2 == STOP ]] || kill -s CONT "$pid" || true
  ) 2>/dev/null &
  set +m
  wait $!
  status=$? marks[$3.$2]=1
  if ((status == 0)); then
    step_log "$1" "sent $2 to pid $pid"
  elif ((status == 1)) && is_running "$3"; then
    step_problem "$1" step-failed "could not send $2 to pid $pid"
  fi
}
