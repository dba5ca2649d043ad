# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Heartbeats have a process of their own, so that a slow step and a slow endpoint never wait for each other.
heartbeat_pid=''

start_heartbeats() {
  [[ $mode == drain ]] || return 0
  keep_beating &
  heartbeat_pid=$!
}

stop_heartbeats() {
  [[ $heartbeat_pid ]] || return 0
  { kill -KILL "$heartbeat_pid" && wait "$heartbeat_pid"; } 2>/dev/null
  heartbeat_pid=
}

keep_beating() {
  local pause=$((HEARTBEAT_INTERVAL * 100)) retry=100 previous
  exec 2>/dev/null
  limit_own_progress
  while true; do
    if [[ $aws_answer == failed ]] && ((retry < pause)); then
      jitter "$retry"
      retry=$((retry * 2))
    else
      jitter "$pause"
    fi
    sleep_while_needed "$jittered"
    previous=$aws_answer
    send_heartbeat
    case $aws_answer in
      no-action) exit "${EXIT_CODES[skipped]}" ;;
      ok) retry=100 ;;
      "$previous") ;;
      *) log "A heartbeat failed ($aws_reason); the drain goes on" ;;
    esac
  done
}

# SSM holds a command open while anything has its output, so this process must not outlive the script.
sleep_while_needed() {
  local left
  for ((left = $1; left > 0; left -= 100)); do
    sleep_for $((left < 100 ? left : 100))
    is_running "$SELF" || exit 0
  done
}

action_has_ended() {
  if [[ ! $heartbeat_pid ]] || kill -0 "$heartbeat_pid" 2>/dev/null; then return 1; fi
  wait "$heartbeat_pid" 2>/dev/null
  if (($? == EXIT_CODES[skipped])); then
    heartbeat_pid=
    return 0
  fi
  start_heartbeats
  return 1
}
