# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Before anything is changed, a trial plan shows what could not be brought back.
refusals=''

# Prints a line for each: the id to leave out, or a dash, and the reason. It runs in a subshell, and writes no state.
print_refusals() {
  local id unit step
  state='' table_is_fresh=yes
  look >/dev/null
  for id in "${!is_active[@]}"; do
    if [[ ${role_of[$id]} == worker && ${signal_of[$id]} != none ]]; then
      can_resume "$id" || echo "$id ${name_of[$id]}: $refusal"
    elif [[ ${role_of[$id]} == worker && $mode == quiet ]]; then
      echo "$id ${name_of[$id]}: it has no signal that stops it from taking work"
    elif [[ ${program_of[$id]} == pm2 && ${option[${owner_of[$id]}.signal]} != none ]] && ! can_resume "$id"; then
      echo "$id ${name_of[$id]}: $refusal"
    fi
  done
  for unit in "${!unit_stage[@]}"; do
    [[ ${unit_stage[$unit]} != own-stop || ${unit_main[$unit]} ]] || echo "- $unit: its work runs outside it, and may be a server"
  done
  for step in "${steps[@]}"; do
    if [[ ${option[$step.quiet]} && ! ${option[$step.resume]} ]]; then echo "- step $step (command): it has a quiet line and no resume line"; fi
  done
  [[ ! $sqsd ]] || echo "- sqsd: while it is paused it deletes no messages, so finished jobs would run again"
}

# Sets `refusals`. To leave one worker out may leave another with no way back, so it tries until nothing changes.
find_refusals() {
  local id reason again=yes
  while [[ $again ]]; do
    again=''
    while read -r id reason; do
      [[ $refusals != *"$reason"* ]] || continue
      refusals+=${refusals:+; }$reason
      [[ $id == - || $mode == quiet ]] || is_left_out[$id]=1 again=yes
    done < <(print_refusals)
  done
  [[ $refusals ]]
}
