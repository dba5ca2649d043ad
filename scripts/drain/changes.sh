# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# The plan follows the instance from one scan to the next.

# Places what has appeared, or changed, under a process that is in the plan.
follow_changes() {
  local pid id parent
  for pid in "${changed_pids[@]}"; do
    id=${id_of[$pid]} parent=${id_of[${parent_of[$pid]}]:-none}
    if [[ ${role_of[$id]} == launcher && ${is_named[$id]} ]] && ! is_same_launcher "$id"; then
      unset "is_named[$id]"
      plan_process "${owner_of[$id]}" "$pid" supervised
    elif [[ ${role_of[$parent]} == launcher && ${role_of[$id]:-job} == job ]]; then
      follow_launcher_child "$parent" "$pid"
    elif [[ ${role_of[$id]} ]]; then
      continue
    elif [[ ${role_of[$parent]} ]]; then
      add_fork "$parent" "$pid"
    else
      follow_orphan "$pid"
    fi
  done
}

# A shell that has run `exec` is the same process with another program.
is_same_launcher() {
  recognise "${1%:*}"
  [[ $recognised == "${program_of[$1]}" ]]
}

# A fork whose worker exited before the next scan has only its process group to show where it came from.
follow_orphan() {
  local group=${group_of[$1]} worker
  worker=${worker_in_group[$group]}
  if [[ $worker && $group != "$1" && ${group_of[${parent_of[$1]}]} != "$group" ]] && ! is_off_limits "$1"; then
    add_fork "$worker" "$1"
  fi
}

# Looks again at the jobs that may yet turn out to be workers.
reconsider_jobs() {
  local id
  for id in "${!undecided[@]}"; do
    if is_running "$id"; then plan_process "${owner_of[$id]}" "${id%:*}" "${undecided[$id]}"; else unset "undecided[$id]"; fi
  done
}
