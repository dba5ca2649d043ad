# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: lines.sh
after_lines=()

add_after() { after_lines+=("$1"); }

# The lines share one time limit. One that fails does not stop the next.
run_after() {
  local number ends
  read_clock
  recall after-ends || remember after-ends $((recalled = epoch + 1 + AFTER_TIMEOUT))
  ends=$recalled
  for ((number = 1; number <= ${#after_lines[@]}; number++)); do
    if ((epoch < ends)) || recall "after-$number.id"; then
      run_after_line "after-$number" "${after_lines[number - 1]}"
    else
      problem step-failed "After line $number was not run: afterTimeout had passed"
    fi
  done
}

run_after_line() {
  log "Running after line $number"
  start_line_once "$1" $((ends + 1 - epoch)) "$2"
  line_status=
  while line_is_running "$1"; do
    ((epoch < ends)) || { kill_line "$1"; break; }
    nap "$POLL"
    read_clock
  done
  case $line_status in
    0) show_output log "$1"; return ;;
    '') problem step-failed "After line $number did not end within afterTimeout (${AFTER_TIMEOUT}s)" ;;
    *) problem step-failed "After line $number exited with $line_status" ;;
  esac
  show_output report "$1"
}
