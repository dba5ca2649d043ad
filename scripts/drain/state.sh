# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# What a later command needs to join this drain or take it over. A restart clears /run.
readonly STATE_ROOT=/run/graceful-drain
readonly STATE=$STATE_ROOT/${hook//\//%}

# No command of the same hold comes this long after its end. A retained instance may be terminated again later.
readonly MEMORY_SECONDS=900

# Descriptor 9 marks every drain command, and all that it starts, as not part of the workload.
open_state() {
  # shellcheck disable=SC2174
  mkdir -p -m 700 "$STATE_ROOT" "$STATE_ROOT/.once" "$STATE" 2>/dev/null && exec 9<"$STATE_ROOT"
}

remember() { printf '%s\n' "$2" >"$STATE/$1"; }

append() { printf '%s\n' "$2" >>"$STATE/$1"; }

# Sets `recalled` to the first line kept under a key.
recall() {
  recalled=
  IFS= read -r recalled 2>/dev/null <"$STATE/$1"
}

# Sets `recalled_lines`.
recall_all() {
  recalled_lines=()
  [[ ! -e $STATE/$1 ]] || mapfile -t recalled_lines <"$STATE/$1"
}

# Succeeds for only one caller on this instance, whichever hook it drains for.
once() {
  local marker=$STATE_ROOT/.once/$1 status=0
  set -o noclobber
  true 2>/dev/null >"$marker" || [[ ! -e $marker ]] || status=1
  set +o noclobber
  return "$status"
}

drain_has_begun() { recall expires && ((epoch < recalled)); }

forget_an_old_drain() {
  local file
  recall expires && ((epoch >= recalled)) || return 0
  for file in "$STATE"/*; do
    [[ $file == */queue ]] || rm -f "$file"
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
      nap "$POLL"
      read_clock
      ((epoch <= deadline + LAST_CALL + AFTER_TIMEOUT + 60)) || finish timed-out "pid ${other%:*} never ended its drain"
    done
  done
}

# The earliest deadline of any command holds.
read_deadline() {
  local offered
  recall_all deadlines
  for offered in "${recalled_lines[@]}"; do
    ((offered >= deadline)) || deadline=$offered
  done
}

# problem OUTCOME TEXT: the drain goes on, but will not end clean.
problem() {
  [[ $'\n'$problems != *$'\n'"$1 $2"$'\n'* ]] || return 0
  report "$2"
  problems+="$1 ${2//$'\n'/ }"$'\n'
  remember problems "${problems%$'\n'}"
}

recall_problems() {
  problems=
  IFS= read -r -d '' problems 2>/dev/null <"$STATE/problems"
}

# Sets `outcome` and `detail`. A failed step comes first, as the likely cause of a timeout.
judge() {
  local rest
  for outcome in step-failed timed-out nothing-found; do
    detail='' rest=$'\n'$problems
    while [[ $rest == *$'\n'"$outcome "* ]]; do
      rest=${rest#*$'\n'"$outcome "}
      detail+=${detail:+; }${rest%%$'\n'*}
    done
    [[ ! $detail ]] || return 0
  done
  outcome=drained
}
