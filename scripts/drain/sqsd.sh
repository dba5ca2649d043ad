# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: pidfiles.sh
sqsd='' sqsd_patience=0 sqsd_guarded='' sqsd_paused_at='' sqsd_turn_ends=0 sqsd_stopped_at=''

# sqsd deletes in batches, on a 2 s timer. With a backlog its deletes queue behind the messages that it gives back,
# and only its exit shows that they are done.
readonly SQSD_TURN=350 SQSD_EXIT_TIME=3000

readonly SQSD_SETTINGS=/etc/aws-sqsd.d/default.yaml

find_sqsd() {
  if has_sqsd || [[ $sqsd_stopped_at ]]; then return 0; fi
  if read_pid_file "$SQSD_PID_FILE"; then
    identify "$pid_in_file"
  else
    unit_runs sqsd || unit_runs aws-sqsd
  fi || return 1
  local id=$process_id
  ! is_off_limits "${id%:*}" || return 1
  sqsd=$id
  remember sqsd "$id"
}

unit_runs() { has_systemd && show_unit "$1.service" MainPID && identify "${property[MainPID]:-0}"; }

has_sqsd() { [[ $sqsd && ! $sqsd_stopped_at ]] && is_running "$sqsd"; }

# Sets sqsd_patience, in hundredths: how long after it began a job's message can still be deleted.
read_sqsd_patience() {
  local line
  local -A limit=([visibility]=300 [inactivity]=299)
  while line=''; read -r line || [[ $line ]]; do
    [[ $line =~ ^(visibility|inactivity)_timeout:[\ \"\']*([1-9][0-9]{0,5}) ]] && limit[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
  done 2>/dev/null <"$SQSD_SETTINGS"
  sqsd_patience=$((100 * (limit[visibility] < limit[inactivity] ? limit[visibility] : limit[inactivity])))
}

# SSM kills this script's whole process group with no warning, so the guard that resumes sqsd has a group of its own.
# A killed command's guard may act just after the next command has begun, so the pause is renewed each second.
pause_sqsd() {
  if [[ $sqsd_paused_at == "$epoch" ]] || ! has_sqsd; then return 0; fi
  if [[ $sqsd_guarded != "$sqsd" ]]; then
    set -m
    {
      while is_running "$SELF"; do sleep_for 50; done
      is_running "$sqsd" && kill -s CONT "${sqsd%:*}"
    } </dev/null >/dev/null 2>&1 &
    set +m
    disown
    sqsd_guarded=$sqsd
  fi
  if kill -s STOP "${sqsd%:*}" 2>/dev/null; then
    [[ $sqsd_paused_at ]] || step_log "$1" "paused sqsd, pid ${sqsd%:*}"
    sqsd_paused_at=$epoch
  elif has_sqsd; then
    step_problem "$1" step-failed "could not pause sqsd"
  fi
}

give_sqsd_a_turn() {
  has_sqsd || return 0
  kill -s CONT "${sqsd%:*}" 2>/dev/null || return 0
  step_log "$1" "resumed sqsd, to delete the messages of finished jobs"
  read_clock
  sqsd_paused_at='' sqsd_turn_ends=$((now + SQSD_TURN))
}

# INT is the one signal that sqsd traps.
stop_sqsd() {
  has_sqsd || return 0
  if find_unit "${sqsd%:*}"; then
    write_drop_in "$1" "$found_unit" "${NO_RESTART[@]}" && run_systemctl "$1" daemon-reload
  fi
  remember paused-sqsd stopped
  signal_once "$1" INT "$sqsd"
  kill -s CONT "${sqsd%:*}" 2>/dev/null
  sqsd_stopped_at=$now
}

sqsd_is_exiting() { [[ $sqsd_stopped_at ]] && ((now < sqsd_stopped_at + SQSD_EXIT_TIME)) && is_running "$sqsd"; }

# An answer shows as unread bytes on a connection to port 80.
answer_awaits_sqsd() {
  local row
  select_sockets /proc/net "$BY_REMOTE_PORT" 0050
  for row in "${socket_rows[@]}"; do
    [[ ${row:5:2} == 0[18] ]] && ((16#${row:17:8} > 0)) && return 0
  done
  return 1
}
