# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: plan.sh quiet.sh work.sh records.sh replies.sh containers.sh uncovered.sh
# The drain goes round: look, plan, protect, quiet, wait. A look costs far more than a poll, so it comes now and then,
# whenever something has ended, and always before the wait ends.
declare -A running_programs
table_is_fresh='' look_is_due=yes look_count=0 next_look=0 look_soon='' eager_until=0 watched=() in_last_call=''
began=0 next_progress=0 last_progress='' checked_second=0 late_steps='' aftermath=''

request_look() { look_is_due=yes; }

request_look_soon() { look_soon=yes; }

# An idle worker exits right after its signal, and a launcher right after its worker, so the next polls are quick.
expect_change() { eager_until=$((now + 20)); }

# watch COMMAND...: the command is a cheap sign that something is still busy. One is enough: until it ends, the wait cannot.
watch() {
  ((${#watched[@]})) || watched=("$@")
  return 0
}

look() {
  local pid step
  scan_processes
  for pid in "${changed_pids[@]}"; do
    if recognise "$pid" && [[ $recognised_role != launcher && $recognised_role != pause && $recognised_role != runtime &&
      " ${running_programs[$recognised]}" != *" ${id_of[$pid]} "* ]]; then
      running_programs[$recognised]+="${id_of[$pid]} "
    fi
  done
  look_at_containers
  if ((look_count++)); then
    follow_changes
  else
    for step in "${steps[@]}"; do restore_plan_of "$step"; done
  fi
  find_work
}

# A look is followed by a poll in the same meter, since both cost more than usual then.
look_and_poll() {
  look_is_due='' table_is_fresh=yes
  look
  poll
  read_clock
  next_look=$((now + 100))
}

poll() {
  watched=() look_soon=''
  reconsider_jobs
  protect_workers
  stop_new_restarters
  check_steps
  stop_named_restarters
  tell_workers
  if is_defined serve_lines; then serve_lines; fi
}

go_round() {
  read_clock
  if [[ $look_is_due ]] || ((epoch >= deadline)) || { [[ $look_soon ]] && ((now >= next_look - 90)); } ||
    { ((now >= next_look)) && is_rested look; }; then
    metered look 250 3000 look_and_poll
  else
    table_is_fresh=''
    poll
  fi
}

wait_for_change() {
  local polls seconds
  [[ ! $look_is_due ]] || return 0
  if ((now < eager_until)); then
    sleep_for 1
  elif [[ $look_soon ]] || ((${#watched[@]} == 0)); then
    sleep_for 10
  elif [[ ${watched[0]} == has_program ]]; then
    await_exit "${watched[1]}" 50
  else
    polls=$((50 / POLL))
    printf -v seconds 0.%02d "$POLL"
    while sleep_seconds "$seconds"; ((--polls)) && "${watched[@]}"; do :; done
  fi
}

log_progress() {
  local step
  [[ ${busy_steps[*]} != "$last_progress" ]] || ((epoch >= next_progress)) || return 0
  last_progress=${busy_steps[*]} next_progress=$((epoch + 10 + (epoch - began) / 2))
  for step in "${busy_steps[@]}"; do
    describe_step "$step"
    step_log "$step" "waiting for $description"
  done
}

# In the last call, only what was told just now, or has a last call of its own, is worth waiting for.
has_work_to_wait_for() {
  local step id
  if [[ ! $in_last_call ]]; then
    ((${#busy_steps[@]}))
    return
  fi
  for step in "${busy_steps[@]}"; do
    [[ $late_steps == *" $step "* ]] && return 0
    for id in ${busy_ids[step]}; do
      [[ ${role_of[$id]} == launcher && $look_soon ]] && return 0
      [[ ${role_of[$id]} == worker ]] && ((${told_at[$id]:-$now} >= in_last_call)) && ! is_booting "$id" && return 0
    done
  done
  return 1
}

# Sets `aftermath` to what is still going on when every process in the plan has finished.
has_aftermath() {
  if a_unit_is_stopping; then
    aftermath="a unit's ExecStopPost"
  else
    [[ ! $INSTANCE_STAYS ]] && replies_are_unsent && aftermath="replies to reach their clients"
  fi
}

# Returns 0 when no work is left, 1 when the deadline has come, and 2 when the lifecycle action has ended.
wait_for_work() {
  local was_busy
  request_look
  while true; do
    # Work that ends between a scan and its poll may have started something that the scan did not see.
    was_busy=${active_children[top]}
    go_round
    if has_work_to_wait_for; then
      log_progress
    elif [[ ! $table_is_fresh || $look_is_due || ($was_busy && ! $in_last_call) ]]; then
      call_if_defined start_curl_early
      request_look
    elif [[ $in_last_call ]] || ! has_aftermath; then
      return 0
    elif ((epoch >= deadline)); then
      problem timed-out "At the deadline, still waiting for $aftermath"
      return 0
    elif [[ $last_progress != "$aftermath" ]]; then
      last_progress=$aftermath
      log "The workers have finished; waiting for $aftermath"
    fi
    if ((epoch != checked_second)) && [[ ! $in_last_call ]]; then
      checked_second=$epoch
      read_deadline
      ! action_has_ended || return 2
    fi
    if ((epoch >= deadline)) && [[ $table_is_fresh ]] && has_work_to_wait_for; then return 1; fi
    wait_for_change
  done
}

last_call() {
  local step
  for step in "${busy_steps[@]}"; do
    describe_step "$step"
    step_problem "$step" timed-out "at the deadline, still waiting for $description"
  done
  in_last_call=$now
  for step in "${busy_steps[@]}"; do
    if is_defined "${step_type[step]}_last_call" && "${step_type[step]}_last_call" "$step"; then late_steps+=" $step "; fi
  done
  tell_at_last_call
  # Two seconds are left for the report, since the dispatcher releases the instance when the time is up.
  if recall last-call-ends; then extend_deadline "$recalled"; else extend_deadline $((epoch + LAST_CALL - 2)); fi
  remember last-call-ends "$deadline"
  wait_for_work
}

# Fails when someone else ended the lifecycle action.
drain_work() {
  began=$epoch
  wait_for_work
  case $? in
    1) last_call ;;
    2) return 1 ;;
  esac
  return 0
}
