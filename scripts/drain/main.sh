# shellcheck shell=bash disable=SC2004,SC2034,SC2154
steps_are_open=''

close_open_steps() {
  [[ ! $steps_are_open ]] || close_steps
  steps_are_open=''
}

clean_up() {
  ((BASHPID == $$)) || return 0
  stop_heartbeats
  close_open_steps
  [[ $outcome != drained ]] || restore_units
}

drain() {
  local until
  recall_problems
  read_deadline
  remember clock "$clock_offset"
  remember expires $((deadline + LAST_CALL + AFTER_TIMEOUT + MEMORY_SECONDS))
  printf -v until '%(%F %T %Z)T' "$deadline"
  log "Draining until $until at the latest: $evidence"
  await_resume
  steps_are_open=yes
  if drain_work; then
    close_open_steps
    check_that_work_was_found
    call_if_defined run_after
    check_for_uncovered_work
    report_endings
    choose_outcome
  else
    set_outcome skipped "someone else ended the lifecycle action"
  fi
  read_clock
  remember outcome "$outcome ${outcome_detail//$'\n'/ }"
  remember expires $((epoch + MEMORY_SECONDS))
}

main() {
  local completed_before=''
  read_parameters
  known_programs
  plan
  prepare_calls
  read_clock
  [[ $mode == probe ]] || open_state
  choose_deadline "$given_deadline"
  [[ $mode != probe ]] || probe

  trap clean_up EXIT
  recall completed && completed_before=yes
  seek_evidence scan_ahead
  # A completed action takes no heartbeat, so this is another hold.
  if [[ $completed_before && $aws_answer == ok ]]; then
    remember expires 0
    choose_deadline "$given_deadline"
  fi
  # A command with no evidence may join a drain that had some, but never starts a drain or moves its deadline.
  if [[ $instance_fate == going ]]; then
    append deadlines "$deadline"
  elif ! drain_has_begun "$state"; then
    finish "$instance_fate" "$evidence; nothing was touched"
  fi
  start_heartbeats
  await_turn
  forget_an_old_drain
  [[ $instance_fate != going ]] || append deadlines "$deadline"

  if recall outcome; then
    set_outcome "${recalled%% *}" "${recalled#* }"
    log "An earlier command has finished this drain"
  elif [[ $instance_fate == going || $instance_fate == no-witness ]]; then
    drain
  else
    finish skipped "$evidence"
  fi

  # An unclean drain is left for the dispatcher to complete, which records the outcome before the instance dies.
  if [[ $outcome == drained && $mode == drain && $instance_fate != not-terminating ]] && ! recall completed; then
    complete_action && remember completed yes
  fi
  finish "$outcome" "$outcome_detail"
}

main
