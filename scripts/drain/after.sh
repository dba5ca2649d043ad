# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: lines.sh
after_lines=()

add_after() { after_lines+=("$1"); }

# The lines share one time limit. One that fails does not stop the next.
run_after() {
  local number ends
  restore_units
  read_clock
  ends=$((epoch + 1 + AFTER_TIMEOUT))
  if recall after-ends; then ends=$recalled; else remember after-ends "$ends"; fi
  for ((number = 1; number <= ${#after_lines[@]}; number++)); do
    if ((epoch < ends)) || recall "after-$number.id"; then
      run_after_line "$number" "$ends"
    else
      problem step-failed "After line $number was not run: afterTimeout had passed"
    fi
  done
  # A supervisor that ran for one of the lines may have started workers again.
  if [[ $supervisors_have_turn && ! $in_last_call ]]; then drain_work; fi
}

# run_after_line NUMBER ENDS
run_after_line() {
  local name=after-$1 status=''
  log "Running after line $1"
  start_line_once "$name" $(($2 + 1 - epoch)) "${after_lines[$1 - 1]}"
  while line_is_running "$name" && ((epoch < $2)); do
    if ((${#is_restarter[@]})); then go_round; sleep_for 10; else sleep_for "$POLL"; fi
    read_clock
  done
  kill_line "$name" || status=$line_status
  case $status in
    0) show_output log "$name"; return ;;
    '') problem step-failed "After line $1 did not end within afterTimeout (${AFTER_TIMEOUT}s)" ;;
    *) problem step-failed "After line $1 exited with $status" ;;
  esac
  show_output report "$name"
}
