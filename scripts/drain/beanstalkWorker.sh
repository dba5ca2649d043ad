# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: nginx.sh upstreams.sh sqsd.sh
# With nginx gone, a running sqsd spends the retries of waiting messages; a stopped one never deletes the messages of
# running jobs. So it is paused while they run, gets short turns to delete, and is stopped last.
takes_requests["beanstalkWorker"]=1 knows_its_program["beanstalkWorker"]=1
next_sqsd_turn='' sqsd_turns_left=2 in_last_sqsd_turn='' paused_sqsd='' server_is_suspended=''

beanstalkWorker_find() {
  nginx_find "$1"
  find_sqsd
  if [[ ${option[$1.port]} ]]; then add_upstream "${option[$1.port]}"; else find_upstreams; fi
  # With no nginx, whatever else serves sqsd is still waited for.
  [[ ${seen[$1]} || ! $sqsd ]] || add_upstream 80
}

beanstalkWorker_quiet() {
  [[ ! $next_sqsd_turn ]] || return 0
  read_sqsd_patience
  next_sqsd_turn=$((now + sqsd_patience / 3))
  # Any sqsd may hold an answer that it has not deleted yet, so it must last until it is told to stop.
  recall paused-sqsd
  paused_sqsd=${recalled:-$sqsd}
  remember paused-sqsd "$paused_sqsd"
  pause_sqsd "$1"
}

beanstalkWorker_busy() {
  local step=$1
  if [[ $paused_sqsd == *:* && ! $sqsd_stopped_at ]] && ! is_running "$paused_sqsd"; then
    step_problem "$step" cut-short "sqsd exited before it was told to, so finished jobs whose messages it had not deleted will run again"
  fi
  if [[ ! $in_last_call && ! $server_is_suspended ]] && { [[ ${busy_ids[step]} ]] || upstreams_are_busy "$step"; }; then
    in_last_sqsd_turn=''
    let_sqsd_delete_early "$step"
    return 0
  fi
  waiting_for "$step" "sqsd to delete the messages of finished jobs"
  if ! has_sqsd; then
    sqsd_is_exiting && watch_process "$sqsd"
    return
  fi
  if [[ ! $in_last_sqsd_turn ]]; then
    [[ $table_is_fresh && ! $look_is_due ]] || { request_look; return 0; }
    in_last_sqsd_turn=yes
    [[ ${seen[step]} ]] || suspend_port_80 "$step"
    give_sqsd_a_turn "$step"
  fi
  ((now < sqsd_turn_ends)) || stop_sqsd "$step"
  return 0
}

# A finished job must be deleted before its message reappears. Each turn costs a waiting message two retries.
let_sqsd_delete_early() {
  if ((sqsd_turns_left && now >= next_sqsd_turn)); then
    next_sqsd_turn=$((now + 300))
    if answer_awaits_sqsd; then
      give_sqsd_a_turn "$1"
      next_sqsd_turn=$((now + sqsd_patience / 3)) sqsd_turns_left=$((sqsd_turns_left - 1))
    fi
  fi
  ((now < sqsd_turn_ends)) || pause_sqsd "$1"
}

# With no nginx to close the port, sqsd would start new jobs in its last turn. An idle server that is suspended accepts none.
suspend_port_80() {
  local row line pid inodes=' '
  server_is_suspended=yes
  select_sockets /proc/net "$BY_PORT" 0050
  for row in "${socket_rows[@]}"; do
    [[ ${row:5:2} != 0A ]] || inodes+="socket:[${row##*,}] "
  done
  [[ $inodes == *socket* ]] || return 0
  while read -r line; do
    if [[ $line == /proc/*/fd: ]]; then
      pid=${line//[!0-9]/}
    elif [[ $line == *socket:* && $inodes == *" ${line##* } "* ]] && ! is_off_limits "$pid" && suspend "${id_of[$pid]}"; then
      step_log "$1" "suspended pid $pid, so that it starts no new job"
    fi
  done < <(ls -l /proc/[1-9]*/fd 2>/dev/null)
}

beanstalkWorker_last_call() { has_sqsd; }

beanstalkWorker_close() {
  stop_sqsd "$1"
  if [[ ${seen[$1]} && ! ${option[$1.optional]} && ! $sqsd ]] && ! recall sqsd; then
    step_problem "$1" nothing-found "found nginx but no sqsd; on a web server use the nginx step"
  fi
}

beanstalkWorker_probe() {
  if [[ $sqsd ]]; then
    finding ok beanstalkWorker "found sqsd, pid ${sqsd%:*}"
  elif [[ ! ${option[$1.optional]} ]]; then
    finding fail beanstalkWorker "found no sqsd; on a web server use the nginx step"
  fi
  [[ ${seen[$1]} ]] || return 0
  if find_served_upstream; then
    finding ok beanstalkWorker "found the application on $served_upstream"
  else
    finding warn beanstalkWorker "found no application, so a job whose caller has left is not waited for; set port"
  fi
}
