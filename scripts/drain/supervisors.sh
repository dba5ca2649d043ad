# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: units.sh
# This is the little that differs between supervisors and cannot be said as data.
declare -A stop_signal_at pm2_exit_log
stop_signal='' stop_signal_is_built_in='' pm2_home=''

# set_stop_signal_at PID SIGNAL: this is the signal for all that runs under the pid.
set_stop_signal_at() { stop_signal_at[$1]=$2; }

# Sets stop_signal to what a plain stop would send: the nearest supervisor's, container's or unit's own signal.
find_stop_signal() {
  local pid=$1 child=''
  stop_signal=TERM stop_signal_is_built_in=''
  while ((pid > 1)); do
    if [[ $child ]] && recognise "$pid" && [[ $recognised_role == supervisor ]]; then
      stop_signal=${trait[$recognised.signal]:-TERM} stop_signal_is_built_in=yes
      call_if_defined "find_signal_of_$recognised" "$pid" "$child"
      return
    elif [[ ${stop_signal_at[$pid]} ]]; then
      stop_signal=${stop_signal_at[$pid]}
      return
    fi
    child=$pid pid=${parent_of[$pid]:-0}
  done
  if find_unit "$1" && read_unit_once "$found_unit"; then stop_signal=${unit_signal[$found_unit]}; fi
}

# find_signal_of_supervisord PID CHILD_PID: reads `stopsignal` in the child's section of the configuration.
find_signal_of_supervisord() {
  local files=(/etc/supervisord.conf /etc/supervisor/supervisord.conf) next=0 file lines line section words word names
  read_variable "$2" SUPERVISOR_GROUP_NAME && names=" $process_variable "
  read_variable "$2" SUPERVISOR_PROCESS_NAME && names+=" $process_variable ${process_variable%[_-][0-9]*} "
  if [[ ${command_of[$1]} =~ \ (-[a-z]*c\ ?|--configuration[=\ ])([^\ ]+) ]]; then files=("${BASH_REMATCH[2]}"); fi
  [[ ${files[0]} == /* ]] || files=("/proc/$1/cwd/${files[0]}")
  while file=${files[next++]} && [[ $file ]] && ((next < 200)); do
    [[ -f $file ]] || continue
    mapfile -t lines <"$file"
    for line in "${lines[@]}"; do
      case $line in
        '['*) section=${line%%]*} ;;
        stopsignal*)
          if [[ $names == *" ${section#'[program:'} "* && $line =~ [=:]\ *(SIG)?([A-Z12]+) && ${BASH_REMATCH[2]} != KILL ]]; then
            stop_signal=${BASH_REMATCH[2]} stop_signal_is_built_in=''
          fi ;;
        files*)
          words=${line#*=}
          while [[ $words =~ ([^[:space:]]+)(.*) ]]; do
            word=${BASH_REMATCH[1]} words=${BASH_REMATCH[2]}
            [[ $word == /* ]] || word=${file%/*}/$word
            # shellcheck disable=SC2206
            files+=($word)
          done ;;
      esac
    done
  done
}

find_signal_of_pm2() {
  if read_variable "$1" PM2_KILL_SIGNAL; then stop_signal=${process_variable#SIG} stop_signal_is_built_in=''; fi
}

find_pm2_home() { [[ ${command_of[$1]} =~ Daemon\ \((.*)\) ]] && pm2_home=/proc/$1/root${BASH_REMATCH[1]}; }

# pm2 reads its workers' output from sockets, so they would block if it were suspended. Instead it gets the notice that
# `pm2 kill` begins with, after which it restarts nothing. The second call shows that the first has arrived.
disarm_pm2() {
  find_pm2_home "$1" || return 1
  run_program_of "$1" -e '
    const part = (text) => Buffer.concat([Buffer.from([0, 0, 0, text.length]), Buffer.from(text)]);
    const call = (method) => [Buffer.from([0x12]), part("j:" + JSON.stringify({type: "call", method, args: [{}]})), part("s:drain")];
    const socket = require("net").connect(process.argv[1]).on("data", () => process.exit(0)).on("close", () => process.exit(1));
    socket.write(Buffer.concat([...call("notifyKillPM2"), ...call("getVersion")]));
  ' "$pm2_home/rpc.sock" >/dev/null
}

# pm2 logs each exit under the application's number, which can be read only while the worker runs.
watch_exit_under_pm2() {
  if find_pm2_home "$1" && read_variable "${2%:*}" pm_id && [[ $process_variable =~ ^[0-9]+$ ]]; then
    pm2_exit_log[$2]="$process_variable $(stat --format=%s "$pm2_home/pm2.log" 2>/dev/null || echo 0) $pm2_home/pm2.log"
  fi
}

# pm2 writes SIGINT when there was no signal, so a death by that signal looks like a clean exit.
find_exit_under_pm2() {
  local number size file tries
  read -r number size file < <(printf '%s\n' "${pm2_exit_log[$1]}")
  for tries in 1 2 3 4 5; do
    if [[ $(tail -c "+$((size + 1))" "$file" 2>/dev/null) =~ :$number\]\ exited\ with\ code\ \[([0-9]+)\]\ via\ signal\ \[SIG([A-Z0-9]+) ]]; then
      if [[ ${BASH_REMATCH[2]} == INT ]]; then
        set_exit code "${BASH_REMATCH[1]}"
      else
        find_signal_number "${BASH_REMATCH[2]}"
        set_exit signal "$signal_number"
      fi
      return
    fi
    sleep_for $((tries * 2))
  done
}
