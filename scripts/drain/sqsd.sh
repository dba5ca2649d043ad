# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: processes.sh
# sqsd deletes in batches, on a 2 s timer.
readonly SQSD_TURN=350
sqsd='' guarded='' stopped_sqsd='' paused_at='' turn_ends=0

find_sqsd() {
  local pid id
  has_sqsd || [[ $stopped_sqsd ]] && return 0
  read_pid_file /var/run/aws-sqsd/default.pid || unit_runs sqsd || unit_runs aws-sqsd || return 0
  is_off_limits "${id%:*}" && return 0
  sqsd=$id
  [[ $mode == probe ]] || remember sqsd "$id"
}

unit_runs() { has_systemd && show_unit "$1.service" MainPID && identify "${property[MainPID]:-0}"; }

has_sqsd() { [[ $sqsd && ! $stopped_sqsd ]] && is_running "$sqsd"; }

# Sets `patience`, in hundredths: how long after it began a job's message can still be deleted.
read_sqsd_patience() {
  local line
  local -A limit=([visibility]=300 [inactivity]=299)
  while read -r line || [[ $line ]]; do
    [[ $line =~ ^(visibility|inactivity)_timeout:[\ \"\']*([1-9][0-9]{0,5}) ]] && limit[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
  done 2>/dev/null </etc/aws-sqsd.d/default.yaml
  patience=$((100 * (limit[visibility] < limit[inactivity] ? limit[visibility] : limit[inactivity])))
}

# SSM kills this script's whole process group with no warning, so the guard that resumes sqsd has a group of its own.
# A killed command's guard may act just after the next command has begun, so the pause is renewed each second.
pause_sqsd() {
  [[ $paused_at != "$epoch" ]] && has_sqsd || return 0
  if [[ $guarded != "$sqsd" ]]; then
    set -m
    {
      while is_running "$SELF"; do nap 25; done
      is_running "$sqsd" && kill -s CONT "${sqsd%:*}"
    } </dev/null >/dev/null 2>&1 &
    set +m
    disown
    guarded=$sqsd
  fi
  if kill -s STOP "${sqsd%:*}" 2>/dev/null; then
    [[ $paused_at ]] || step_log "paused sqsd, pid ${sqsd%:*}"
    paused_at=$epoch
  elif has_sqsd; then
    step_problem step-failed "could not pause sqsd"
  fi
}

give_sqsd_a_turn() {
  has_sqsd && kill -s CONT "${sqsd%:*}" 2>/dev/null || return 0
  step_log "resumed sqsd, to delete the messages of finished jobs"
  read_clock
  paused_at='' turn_ends=$((now + SQSD_TURN))
}

# INT is the one signal that sqsd traps.
stop_sqsd() {
  has_sqsd || return 0
  prevent_restarts "$sqsd"
  signal_once INT "$sqsd"
  kill -s CONT "${sqsd%:*}" 2>/dev/null
  stopped_sqsd=1
}

# Unread bytes on a connection to port 80 of the loopback address.
answer_awaits_sqsd() {
  local table rows
  for table in /proc/net/tcp /proc/net/tcp6; do
    [[ -e $table ]] && mapfile -t rows <"$table" &&
      [[ ${rows[*]} =~ (0100007F|01000000):0050\ 0[18]\ [0-9A-F]+:0*[1-9A-F] ]] && return 0
  done
  return 1
}
