# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# The timer is a process that resumes when the time is up. It runs a copy of this script, and belongs to neither the
# command nor the deploy that set it, so it outlives both. Times are in epoch seconds.
timer_is_set=''

readonly RETRY_SECONDS=60

set_timer() {
  [[ ! $timer_is_set ]] || return 0
  { cp "$0" "$state/script.new" && mv -f "$state/script.new" "$state/script" && true >>"$state/journal"; } 2>/dev/null &&
    detach timer || return 1
  timer_is_set=yes
  remember clock "$clock_offset"
  # From now on a drain reads this folder's plan.
  remember expires 999999999999
}

# detach MODE [ARGUMENT]: systemd starts it again if it is killed, and leaves alone what a resume line has started.
detach() {
  local name settings=()
  if ! has_systemd; then
    setsid "$BASH" "$state/script" "$@" </dev/null >/dev/null 2>&1 &
    disown
    return
  fi
  for name in PATH ${!AWS_SSM_@} ${!AWS_EC2_METADATA_@}; do
    settings+=("--setenv=$name=${!name}")
  done
  [[ $1 != timer ]] || settings+=(--property=Restart=on-failure)
  timeout --signal=KILL 30 systemd-run --unit="graceful-drain-$1-${SELF/:/-}" --property=KillMode=process "${settings[@]}" \
    "$BASH" "$state/script" "$@" >/dev/null 2>&1
}

is_ordered_quiet() { recall ordered-until && ((epoch < recalled)); }

deploy_hook_is_running() { recall deploy-hook && is_running "$recalled"; }

# A hook that was killed has failed its deploy, so nothing is going to restart the workers.
is_quiet_for_a_deploy() {
  if recall deploy-hook; then is_running "$recalled"; else recall deploy-until && ((epoch < recalled)); fi
}

time_is_up() { ! is_ordered_quiet && ! is_quiet_for_a_deploy; }

# has_running_command AFTER_ID|any
has_running_command() {
  local other counts=${1/any/yes}
  recall_all queue
  for other in "${recalled_lines[@]}"; do
    [[ $counts == yes ]] && is_running "$other" && return 0
    [[ $other != "$counts" ]] || counts=yes
  done
  return 1
}

run_timer() {
  local next_try=0
  while [[ -e $state/journal ]] && ! is_terminating; do
    read_clock
    if ((epoch >= next_try)) && time_is_up && ! has_running_command any; then
      true >"$state/timer.log"
      "$BASH" "$state/script" expire >>"$state/timer.log" 2>&1
      # A try that was killed is repeated at once.
      (($? > 128)) || next_try=$((epoch + RETRY_SECONDS))
    fi
    time_is_up || next_try=0
    if recall deploy-until && ! recall deploy-hook; then wake_supervisord_for_its_caller; fi
    sleep_for 50
  done
  exit 0
}
