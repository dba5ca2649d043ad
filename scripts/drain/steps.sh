# shellcheck shell=bash disable=SC2015,SC2034,SC2154
## A step type is a set of functions, which find their step in `step` and its options in option[$step.NAME]:
##   TYPE_find       looks for work, touching nothing, and calls `found`. Called at each look.
##   TYPE_quiet      stops new work. Called at each look once it is the step's turn, so it must be safe to repeat.
##   TYPE_busy       succeeds while work is left, and says what in why[step]. Called at each poll, so it starts no
##                   process. When `fresh` is 1 it must not answer from memory.
##   TYPE_unchanged  optional: the cheapest sign that the step is still busy, which spares most polls.
##   TYPE_last_call  optional: acts at the deadline, and succeeds if that is worth waiting for.
##   TYPE_close      optional: called when waiting ends, however it ends.
declare -A option takes_requests follows_requests
types=() sought=() seen=() quieted=() why=() active=()

# add_step TYPE [NAME=VALUE]...
add_step() {
  local setting step=$((${#types[@]} + 1))
  types[step]=$1
  active+=("$step")
  for setting in "${@:2}"; do
    option[$step.${setting%%=*}]=${setting#*=}
  done
}

step_log() { log "Step $step (${types[step]}): $1"; }

step_problem() { problem "$1" "Step $step (${types[step]}): $2"; }

# found WHAT
found() {
  [[ ! ${seen[step]} ]] || return 0
  seen[step]=$1
  [[ $mode == probe ]] || remember "$step-${types[step]}.found" "$1"
}

look() {
  for step in "${active[@]}"; do
    "${types[step]}_find"
  done
  fresh=1
  poll
}

# Sets `busy` to the steps that have work left. Application servers kill their own requests soon after TERM, so
# a step that follows requests has its turn only when the steps before it that take them are idle.
poll() {
  local type requests_open=
  busy=()
  for step in "${active[@]}"; do
    type=${types[step]}
    if [[ ${follows_requests[$type]} && ! ${quieted[step]} ]] && [[ $requests_open || $fresh == 0 ]]; then
      [[ $requests_open ]] || must_look=1
      why[step]="its turn, after the requests before it"
      busy+=("$step")
      continue
    fi
    if ((fresh)); then
      [[ ${quieted[step]} ]] || quieted[step]=1 eager_until=$((now + 20))
      "${type}_quiet"
    fi
    if "${type}_busy"; then
      busy+=("$step")
      requests_open+=${takes_requests[$type]}
    fi
  done
}

# Naps until the first busy step may have ended, or for half a second: while it is busy the others cannot end the
# wait. An idle server exits right after its signal, so the first naps are short.
doze() {
  local naps=$((50 / POLL)) seconds
  ((now >= eager_until)) || { nap 1; return; }
  for step in "${busy[@]}"; do
    [[ ! ${quieted[step]} ]] || { defined "${types[step]}_unchanged" && "${types[step]}_unchanged"; } || naps=1
  done
  step=${busy[0]}
  printf -v seconds 0.%02d "$POLL"
  while sleep_for "$seconds"; ((--naps)) && "${types[step]}_unchanged"; do :; done
}

log_progress() {
  [[ ${busy[*]} != "$last_busy" ]] || ((epoch >= next_progress)) || return 0
  last_busy=${busy[*]}
  next_progress=$((epoch + 10 + (epoch - began) / 2))
  for step in "${busy[@]}"; do
    step_log "waiting for ${why[step]}"
  done
}

# Polls until every step is idle (0), the deadline has come (1) or the lifecycle action has ended (2). Only a look
# finds new workers, and it costs more than a poll: it comes now and then, and always before the wait ends.
wait_for_steps() {
  local must_look=1 next_look=0 was_idle=0 second=0
  while true; do
    read_clock
    if ((epoch != second && !in_last_call)); then
      second=$epoch
      read_deadline
      ! action_has_ended || return 2
    fi
    if ((must_look || epoch >= deadline)) || { ((now >= next_look)) && { ((in_last_call)) || is_rested look; }; }; then
      must_look=0 next_look=$((now + (in_last_call ? 20 : 100)))
      metered look look
    else
      fresh=0
      poll
    fi
    if ((${#busy[@]})); then
      ((epoch < deadline)) || return 1
      was_idle=0
      log_progress
      ((must_look)) || doze
    elif ((epoch < deadline)) && defined restart_may_come && restart_may_come; then
      was_idle=0 must_look=1
      nap 10
    elif ((was_idle && fresh)); then
      return 0
    else
      was_idle=1 must_look=1
    fi
  done
}

last_call() {
  local late=("${busy[@]}")
  active=() in_last_call=1
  for step in "${late[@]}"; do
    step_problem timed-out "at the deadline, still waiting for ${why[step]}"
  done
  for step in "${late[@]}"; do
    if defined "${types[step]}_last_call" && "${types[step]}_last_call"; then
      active+=("$step")
    elif [[ ! ${quieted[step]} ]]; then
      active+=("$step")
    fi
    quieted[step]=1
  done
  # Two seconds are left for the report, since the dispatcher releases the instance when the time is up.
  recall last-call-ends || remember last-call-ends $((recalled = epoch + LAST_CALL - 2))
  deadline=$recalled
  wait_for_steps
}

close_steps() {
  for step in "${!quieted[@]}"; do
    ! defined "${types[step]}_close" || "${types[step]}_close"
  done
  quieted=()
}

# Fails when someone else ended the lifecycle action.
drain_steps() {
  local status
  began=$epoch in_last_call=0
  for step in "${active[@]}"; do
    ! recall "$step-${types[step]}.found" || seen[step]=$recalled
    ! defined resume_tracking || resume_tracking
  done
  wait_for_steps
  status=$?
  ((status != 1)) || last_call
  close_steps
  for step in "${!types[@]}"; do
    [[ ${seen[step]} || ${option[$step.optional]} ]] || step_problem nothing-found "found no ${sought[step]}"
  done
  ((status != 2))
}
