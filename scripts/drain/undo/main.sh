# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# The modes are:
#   quiet UNTIL                  an operator's order
#   predeploy WAIT RESUME_AFTER  a deploy is about to stop the workers
#   resume, postdeploy           either of those has ended
#   timer, expire                the process that waits for the time to be up, and what it runs then
mode='' hook=$QUIET_FOLDER quiet_state=''

# A deploy must not wait long for a worker that it has not restarted.
readonly POSTDEPLOY_SECONDS=20

clean_up() { return 0; }

# A scale-in takes over from any command. So does a later command, but never from a deploy's hook.
action_has_ended() { is_terminating || { [[ $mode != predeploy ]] && has_running_command "$SELF"; }; }

give_way() {
  ! is_terminating || finish terminating "a scale-in has taken over"
  finish skipped "a later command has taken over"
}

take_turn() {
  await_turn
  read_clock
  is_terminating || [[ -e $state/journal ]] || unless_terminating forget_the_quiet
  read_journal
}

# Fails when a scale-in or a later command has taken over.
quiet_workers() {
  local step until
  printf -v until '%(%F %T %Z)T' "$deadline"
  log "Waiting for the workers' jobs until $until at the latest"
  began=$epoch
  wait_for_work
  case $? in
    1)
      for step in "${busy_steps[@]}"; do
        describe_step "$step"
        step_problem "$step" timed-out "at the deadline, still waiting for $description"
      done ;;
    2) return 1 ;;
  esac
  close_steps
  check_for_uncovered_work
  report_servers
  report_endings
  choose_outcome
  ! is_terminating
}

quiet() {
  local until
  ((epoch < $1)) || finish skipped "the time to be quiet until has passed"
  if is_terminating || metadata_says_terminating; then finish terminating "nothing was touched"; fi
  shorten_deadline "$1"
  take_turn
  ! find_refusals || finish refused "nothing was touched: $refusals"
  remember ordered-until "$1"
  quiet_workers || give_way
  if [[ ! -e $state/journal ]]; then
    unless_terminating forget_the_quiet
    [[ $outcome != drained || ${seen[*]} ]] || finish nothing-found "no step found a background worker; nothing was touched"
  elif [[ ! ${active_children[top]} ]]; then
    unless_terminating hand_over
  fi
  printf -v until '%(%F %T %Z)T' "$1"
  finish "${outcome/drained/quiet}" "${outcome_detail:-until $until}"
}

predeploy() {
  shorten_deadline $((epoch + $1))
  take_turn
  remember deploy-hook "$SELF"
  add_step_for_stopped_sqsd
  ! find_refusals || problem refused "Left to the deploy's own stop: $refusals"
  if ! quiet_workers || ! unless_terminating hand_over; then
    await_the_drain
    hand_over_after_a_drain
    set_outcome terminating "the deploy goes on, but its workers' units will not start"
  elif [[ $outcome == drained && $refusals ]]; then
    set_outcome refused "$refusals"
  fi
  read_clock
  remember deploy-until $((epoch + $2))
  rm -f "$state/deploy-hook"
  [[ -e $state/journal ]] || unless_terminating forget_the_quiet
  finish "$outcome" "$outcome_detail"
}

resume() {
  if is_terminating || { [[ $mode != postdeploy ]] && metadata_says_terminating; }; then
    finish terminating "an instance that is terminating is not resumed"
  fi
  [[ $mode != postdeploy ]] || shorten_deadline $((epoch + POSTDEPLOY_SECONDS))
  if [[ $mode == resume ]] && deploy_hook_is_running; then
    rm -f "$state/ordered-until"
    finish skipped "a deploy is draining the workers, and resumes them when it ends"
  fi
  take_turn
  [[ -e $state/journal ]] || finish not-quiet "there was nothing to resume"
  case $mode in
    expire) time_is_up || give_way ;;
    resume) rm -f "$state"/{ordered-until,deploy-until,deploy-hook} ;;
    postdeploy)
      rm -f "$state"/{deploy-until,deploy-hook}
      ! is_ordered_quiet || quiet_again "$recalled" ;;
  esac
  timer_is_set=yes
  resume_work
}

# A deploy has started new workers while an operator's order still holds.
quiet_again() {
  rm -f "$state"/*.line.id "$state"/*-command.idle
  detach quiet "$1" || finish step-failed "could not quiet the new workers, though an operator's order still holds"
  finish quiet "an operator's order still holds, so the new workers are being quieted too"
}

main() {
  mode=$1
  # A hook that fails would fail its deploy.
  [[ $mode != predeploy ]] || trap 'exit 0' EXIT
  [[ $* =~ ^(quiet\ [0-9]{1,12}|predeploy\ [0-9]+\ [0-9]+|resume(\ [0-9]+)?|postdeploy|timer|expire)$ ]] ||
    finish bad-parameters "run this script through its SSM document, or as a deploy's hook"
  # A timer must not keep the folder of a deploy in use.
  [[ $0 != /* ]] || cd / || true
  known_programs
  plan
  read_clock
  open_state
  quiet_state=$state
  [[ $state_root == "$USUAL_STATE_ROOT" && -d $state ]] || finish refused "nothing was touched: the journal needs room in /run"
  if recall clock; then use_clock_offset "$recalled"; fi
  extend_deadline $((epoch + 1 + TIMEOUT))
  case $mode in
    timer) run_timer ;;
    quiet) forget_old_drains; quiet $((10#$2)) ;;
    predeploy) forget_old_drains; predeploy "$2" "$3" ;;
    *) resume ;;
  esac
}

main "$@"
