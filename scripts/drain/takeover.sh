# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Commands for one hook take turns, and share one deadline, which is in epoch seconds.
deadline=0

# No command of the same hold comes this long after its end. A retained instance may be terminated again later.
readonly MEMORY_SECONDS=900

# drain_has_begun FOLDER
drain_has_begun() {
  recall_all expires "$1"
  ((epoch < ${recalled_lines[0]:-0}))
}

forget_an_old_drain() {
  local file
  recall expires || return 0
  ((epoch >= recalled)) || return 0
  for file in "$state"/*; do
    [[ $file == */queue ]] || rm -f "$file"
  done
}

# choose_deadline GIVEN|0: `timeout` may have been lowered since a drain began. Only a given deadline can shorten that drain.
choose_deadline() {
  if recall clock; then use_clock_offset "$recalled"; fi
  deadline=$((epoch + 1 + TIMEOUT))
  if drain_has_begun "$state" && recall deadlines; then deadline=$recalled; fi
  (($1 == 0)) || shorten_deadline "$1"
}

shorten_deadline() { (($1 >= deadline)) || deadline=$1; }

extend_deadline() { deadline=$1; }

# The earliest deadline of any command holds.
read_deadline() {
  local offered
  recall_all deadlines
  for offered in "${recalled_lines[@]}"; do
    shorten_deadline "$offered"
  done
}

# The lock is a queue of commands, held by the first that still runs. So a killed command leaves no lock behind.
await_turn() {
  local other
  append queue "$SELF"
  recall_all queue
  for other in "${recalled_lines[@]}"; do
    [[ $other != "$SELF" ]] || return 0
    is_running "$other" && log "Joining the drain that pid ${other%:*} runs"
    while is_running "$other"; do
      sleep_for "$POLL"
      read_clock
      ((epoch <= deadline + LAST_CALL + AFTER_TIMEOUT + 60)) || finish timed-out "pid ${other%:*} never ended its drain"
    done
  done
}
