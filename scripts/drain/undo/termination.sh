# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# An instance that has begun to terminate is left to its drain, and is never resumed.
# A drain writes its deadlines before it looks at anything.
readonly DRAIN_SIGN="$USUAL_STATE_ROOT/*/deadlines" START_GUARD=zzzz-graceful-drain-start.conf

is_terminating() { compgen -G "$DRAIN_SIGN" >/dev/null; }

# Instance metadata knows before the drain's command has arrived.
metadata_says_terminating() {
  forget_credentials
  read_metadata autoscaling/target-lifecycle-state spot/instance-action
  [[ ${metadata[0]} == 'Terminated 200' || ${metadata[0]} == 'Warmed:Stopped 200' ]] ||
    [[ ${metadata[1]} == *' 200' && ${metadata[1]} != *hibernate* ]]
}

# An instance that was retained after its drain may have been put back to work.
forget_old_drains() {
  local sign
  for sign in $DRAIN_SIGN; do
    if [[ -e ${sign%/*}/expires ]] && ! drain_has_begun "${sign%/*}"; then rm -f "$sign"; fi
  done
}

# unless_terminating COMMAND...: a drain that begins meanwhile waits for the command, so neither misses the other.
unless_terminating() {
  local status=0
  remember changing "$SELF"
  if is_terminating; then status=1; else "$@"; fi
  remember changing none
  return "$status"
}

drain_is_running() {
  local sign
  for sign in $DRAIN_SIGN; do
    recall_all deadlines "${sign%/*}"
    [[ ! -e ${sign%/*}/outcome ]] && ((epoch < ${recalled_lines[0]:-0} + LAST_CALL + 60)) && return 0
  done
  return 1
}

# The deploy's own stop would cut the jobs that the drain is waiting for.
await_the_drain() {
  log "This instance is terminating, so the deploy waits for its drain"
  while drain_is_running; do
    sleep_for 25
    read_clock
  done
}

# guard_start UNIT: if a drain begins, systemd skips the deploy's start of this unit.
guard_start() {
  local folder=/run/systemd/system/$1.d
  write_down start_guard "$1" || return 0
  { mkdir -p "$folder" && printf '%s\n' '[Unit]' "ConditionPathExistsGlob=!$DRAIN_SIGN" >"$folder/$START_GUARD"; } 2>/dev/null
}
