# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# When the wait is over, a deploy or an operator must be able to stop and start things as usual. Only the restarts stay off.

hand_over() {
  give_units_their_stop_back
  wake_runit
}

give_units_their_stop_back() {
  local unit
  local -A changed_units=()
  for unit in "${!protected_units[@]}"; do changed_units[$unit]=1; done
  for unit in "${journal[@]}"; do
    split_entry "$unit"
    case ${entry_words[0]} in
      drop_in) changed_units[${entry_words[1]}]=1 ;;
      restart_unit) changed_units[${entry_words[2]}]=1 ;;
    esac
  done
  ((${#changed_units[@]})) || return 0
  for unit in "${!changed_units[@]}"; do
    write_drop_in 1 "$unit" "${NO_RESTART[@]}"
    guard_start "$unit"
  done
  try_systemctl daemon-reload
}

# After a drain, the deploy may stop the units, but must not start them.
hand_over_after_a_drain() {
  local unit file
  has_systemd || return 0
  for file in /run/systemd/system/*.d/"$DROP_IN"; do
    [[ -e $file ]] || continue
    printf '%s\n' '[Service]' "${NO_RESTART[@]}" >"$file"
    unit=${file%.d/*}
    guard_start "${unit##*/}"
  done
  for unit in "${unit_of[@]}"; do guard_start "$unit"; done
  try_systemctl daemon-reload
}

# A suspended runsv would leave sv waiting. It reads an order to stay down before it restarts anything.
wake_runit() {
  local id child order
  for child in "${!parent_in_plan[@]}"; do
    id=${parent_in_plan[$child]}
    [[ ${program_of[$id]} == runit && ${suspended[$id]} ]] || continue
    find_way_under_runit "${id%:*}" "${child%:*}" || continue
    way_back[1]=$child way_root=$child
    # Down would signal a worker that is still busy. Once would start one that has ended.
    if [[ ${is_active[$child]} ]]; then order=o; else order=d; fi
    note_way_back && tell_runit "$id" "$order" && undo_suspend "$id"
  done
}

# supervisord restarts its programs as soon as it is woken, whatever order is waiting. So it sleeps until the deploy
# calls it, and the deploy then stops those programs while they start.
wake_supervisord_for_its_caller() {
  local entry id
  table_is_fresh=yes
  recall_all journal
  for entry in "${recalled_lines[@]}"; do
    id=${entry#suspend }
    if [[ $id == "$entry" ]] || ! is_running "$id" || [[ ${process_stat[STATE]} != T ]]; then continue; fi
    [[ ${id_of[${id%:*}]} == "$id" ]] || scan_processes
    if recognise "${id%:*}" && [[ $recognised == supervisord ]] && has_open_request "$id"; then undo_suspend "$id"; fi
  done
}
