# shellcheck shell=bash disable=SC2015,SC2034,SC2154
clean_up() {
  ((BASHPID == $$)) || return 0
  stop_heartbeats
  close_steps
}

drain() {
  local until
  recall_problems
  read_deadline
  remember expires $((deadline + LAST_CALL + AFTER_TIMEOUT + MEMORY_SECONDS))
  printf -v until '%(%F %T %Z)T' "$deadline"
  log "Draining until $until at the latest: $witness"
  if drain_steps; then
    ! defined run_after || run_after
    judge
  else
    outcome=skipped detail="someone else ended the lifecycle action"
  fi
  read_clock
  remember outcome "$outcome ${detail//$'\n'/ }"
  remember expires $((epoch + MEMORY_SECONDS))
}

main() {
  local completed_before=
  check_parameters
  plan
  prepare_calls
  open_state || finish step-failed "cannot keep state in $STATE_ROOT, so nothing was touched"
  read_clock
  deadline=$((epoch + 1 + TIMEOUT))
  ((given_deadline == 0 || given_deadline > deadline)) || deadline=$given_deadline
  [[ $mode != probe ]] || probe

  trap clean_up EXIT
  recall completed && completed_before=1
  seek_witness
  # A completed action takes no heartbeat, so this is another hold.
  [[ ! $completed_before || $answer != ok ]] || remember expires 0
  # A command without a witness may join a drain that had one, but never starts a drain or moves its deadline.
  if [[ $verdict == going ]]; then
    append deadlines "$deadline"
  elif ! drain_has_begun; then
    finish "$verdict" "$witness; nothing was touched"
  fi
  start_heartbeats
  await_turn
  forget_an_old_drain
  [[ $verdict != going ]] || append deadlines "$deadline"

  if recall outcome; then
    outcome=${recalled%% *} detail=${recalled#* }
    log "An earlier command has finished this drain"
  elif [[ $verdict == going || $verdict == no-witness ]]; then
    drain
  else
    finish skipped "$witness"
  fi

  # An unclean drain is left for the dispatcher to complete, which records the outcome before the instance dies.
  if [[ $outcome == drained && $mode == drain && $verdict != not-terminating ]] && ! recall completed; then
    complete_action && remember completed yes
  fi
  finish "$outcome" "$detail"
}

main
