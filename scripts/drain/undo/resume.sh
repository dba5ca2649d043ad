# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: undo/undo.sh
# A worker that still has a job is not restarted. So a resume first finishes the drain of what was told, as a step of
# its own. Each unit and container comes back as soon as its own work has ended, and the rest when all work has.
declare -A is_undone idle_in_look

resume_find() {
  local line id role signal
  ((look_count == 1)) || return 0
  recall_all plan
  for line in "${recalled_lines[@]}"; do
    split_entry "$line"
    id=${entry_words[1]} role=${entry_words[2]} signal=${entry_words[4]}
    [[ $role != found ]] || continue
    # What a worker has left behind is under no root.
    if [[ $role == job && ${parent_of[${id%:*}]} == 1 ]] && { is_marked "$id.fork" || shares_a_unit_with_a_root "$id"; }; then
      resumed_roots[$id]=1
    fi
    if is_running "$id"; then
      is_spared "${id%:*}" && continue
    elif [[ $process_id != "$id" ]] || is_spared "${process_stat[PARENT]}"; then
      continue
    fi
    restore_line "$1" "resume_ ${line#* }"
    [[ $role != worker ]] || set_signal "$id" "$signal"
  done
}

shares_a_unit_with_a_root() { find_unit "${1%:*}" && [[ " ${journal[*]} " =~ \ restart_unit\ [^\ ]+\ "$found_unit " ]]; }

# Work that has just ended may have started more, so a unit must be idle in two looks.
resume_busy() {
  local entry id ready=() busy=' '
  [[ $table_is_fresh && ${active_children[top]} ]] || return 1
  for id in "${!is_active[@]}"; do
    if find_container "${id%:*}"; then busy+="$found_container "; elif find_unit "${id%:*}"; then busy+="$found_unit "; fi
  done
  for entry in "${journal[@]}"; do
    [[ ($entry == restart_unit* || $entry == restart_container*) && ! ${is_undone[$entry]} ]] || continue
    split_entry "$entry"
    if [[ $busy == *" ${entry_words[2]} "* ]]; then
      unset "idle_in_look[${entry_words[1]}]"
    elif ((${idle_in_look[${entry_words[1]}]:=$look_count} < look_count)); then
      ready+=("$entry")
    fi
  done
  ((${#ready[@]} == 0)) || undo_entries "${ready[@]}"
  return 1
}

# Fails as wait_for_work does.
await_told_work() {
  local entry
  steps=() step_type=() option=() only_resumed_roots=yes
  add_step resume
  for entry in "${!has_way_back[@]}"; do resumed_roots[$entry]=1; done
  began=$epoch
  wait_for_work
}

# undo_entries ENTRY...: within each kind, the last change is undone first. Units and containers go before anything in
# them is woken. Your lines go last, since they may need a supervisor.
undo_entries() {
  local entry kinds index entries=("$@") units=()
  for entry; do
    split_entry "$entry"
    case ${entry_words[0]} in
      drop_in | start_guard) units+=("${entry_words[1]}") ;;
      restart_unit) units+=("${entry_words[2]}") ;;
    esac
    [[ $entry != restart_* ]] || unless_terminating end_idle_processes "${entry_words[1]}" || return 1
  done
  unless_terminating lift_protection "${units[@]}" || return 1
  for kinds in '^restart_(unit|container) ' '^restart_' '^(suspend|reader|policy|drop_in|start_guard|trigger) ' '^line '; do
    for ((index = $# - 1; index >= 0; index--)); do
      entry=${entries[index]}
      if [[ $entry =~ $kinds && ! ${is_undone[$entry]} ]]; then unless_terminating undo_entry "$entry" || return 1; fi
    done
  done
}

lift_protection() { remove_drop_ins "$@" || problem step-failed "systemctl daemon-reload failed: ${systemctl_output:-no answer}"; }

undo_entry() {
  split_entry "$1"
  is_undone[$1]=yes systemctl_output=''
  "undo_${entry_words[0]}" "${entry_words[@]:1}" || problem step-failed "Could not undo $1${systemctl_output:+: $systemctl_output}"
}

resume_work() {
  local entry left=()
  await_told_work
  case $? in
    1)
      describe_step 1
      [[ $mode != postdeploy ]] || finish timed-out "still waiting for $description; the timer resumes when that has ended"
      problem cut-short "After ${TIMEOUT}s more, $description still had work, and was restarted all the same" ;;
    2) give_way ;;
  esac
  read_journal
  for entry in "${journal[@]}"; do
    [[ ${is_undone[$entry]} ]] || left+=("$entry")
  done
  undo_entries "${left[@]}" || give_way
  choose_outcome
  [[ $outcome != step-failed ]] || finish "$outcome" "$outcome_detail; the timer tries again each ${RETRY_SECONDS}s"
  unless_terminating forget_the_quiet
  finish "${outcome/drained/resumed}" "$outcome_detail"
}
