# shellcheck shell=bash disable=SC2004,SC2034,SC2154
problems='' outcome='' outcome_detail=''

# problem OUTCOME TEXT: the drain goes on, but will not end clean.
problem() {
  [[ $'\n'$problems != *$'\n'"$1 $2"$'\n'* ]] || return 0
  [[ $mode == probe ]] || report "$2"
  problems+="$1 ${2//$'\n'/ }"$'\n'
  remember problems "${problems%$'\n'}"
}

recall_problems() { IFS= read -r -d '' problems 2>/dev/null <"$state/problems"; }

set_outcome() { outcome=$1 outcome_detail=$2; }

# A failed step comes first, as the likely cause of the others. Work that was lost comes before work that may be.
choose_outcome() {
  local name detail rest
  for name in step-failed cut-short timed-out uncovered nothing-found; do
    detail='' rest=$'\n'$problems
    while [[ $rest == *$'\n'"$name "* ]]; do
      rest=${rest#*$'\n'"$name "}
      detail+=${detail:+; }${rest%%$'\n'*}
    done
    if [[ $detail ]]; then
      set_outcome "$name" "$detail"
      return
    fi
  done
  set_outcome drained
}
