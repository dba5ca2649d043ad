# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: units.sh suspend.sh
# PROTECT. Before any signal, this takes away whatever could restart or kill a worker.
declare -A unit_of protected_units unit_owner unprotected_units is_protected
unprotected=() units_to_reload=''

readonly NO_RESTART=(Restart=no RestartForceExitStatus=)

# With these, systemd neither kills at a time limit nor kills what is left when the main process exits. ExecStop would
# run at that exit too, and signal the others a second time. A timeout of 0 means none, also to old versions.
readonly NO_KILL=(TimeoutStopSec=0 KillMode=process SendSIGHUP=no WatchdogSignal=SIGCONT RuntimeMaxSec=infinity)

protect_later() { unprotected+=("$1"); }

note_unit_of() {
  if find_unit "${1%:*}"; then unit_of[$1]=$found_unit; fi
}

protect_once() {
  [[ ${is_protected[$1]} || ${option[${owner_of[$1]}.signal]} == none ]] || protect_later "$1"
  is_protected[$1]=1
}

# protect_unit_later STEP UNIT
protect_unit_later() { unprotected_units[$2]=$1; }

protect_workers() {
  local id unit
  for unit in "${!unprotected_units[@]}"; do
    protect_unit "${unprotected_units[$unit]}" "$unit"
  done
  unprotected_units=()
  for id in "${unprotected[@]}"; do
    if [[ ${role_of[$id]} == worker ]] && stays_up "$id"; then continue; fi
    [[ ! ${unit_of[$id]} ]] || protect_unit "${owner_of[$id]}" "${unit_of[$id]}"
    protect_container "${owner_of[$id]}" "${id%:*}"
    protect_from_launchers "$id"
  done
  unprotected=()
  reload_units
}

# protect_unit STEP UNIT: a unit that a step names stays active after its main process, so that no socket or timer can
# start it again and its exit status can still be read.
protect_unit() {
  local settings=("${NO_RESTART[@]}" "${NO_KILL[@]}" ExecStop=)
  [[ ! ${protected_units[$2]} ]] || return 0
  protected_units[$2]=$1
  if find_unit $$ && [[ $found_unit == "$2" ]]; then return 0; fi
  [[ ! ${unit_owner[$2]} ]] || settings+=(RemainAfterExit=yes)
  read_unit_once "$2"
  # When a unit that it is bound to ends, systemd stops this one too, and that must not be a second signal.
  [[ ! ${unit_is_bound[$2]} ]] || settings+=(KillSignal=SIGCONT)
  write_drop_in "$1" "$2" "${settings[@]}" && units_to_reload+=" $2"
}

reload_units() {
  local units=$units_to_reload
  [[ $units ]] || return 0
  units_to_reload=''
  run_systemctl "${protected_units[${units##* }]}" daemon-reload && log "Turned off the restarts and kills of$units"
}

# A unit that still has an idle process gets its own stop back, or the shutdown and the user's lines would hang on it.
restore_units() {
  local unit changed=''
  for unit in "${!protected_units[@]}"; do
    unit_is_empty "$unit" || { write_drop_in "${protected_units[$unit]}" "$unit" "${NO_RESTART[@]}" && changed=yes; }
  done
  protected_units=()
  [[ ! $changed ]] || try_systemctl daemon-reload
}

# When its main process has exited, a unit may still have its ExecStopPost to run.
a_unit_is_stopping() {
  local unit
  for unit in "${!protected_units[@]}"; do
    [[ ${unit_has_last_command[$unit]} ]] && show_unit "$unit" ActiveState,MainPID &&
      [[ ${property[ActiveState]} == deactivating && ${property[MainPID]} == 0 ]] && return 0
  done
  return 1
}

unit_is_empty() {
  show_unit "$1" MainPID
  [[ ${property[MainPID]:-0} == 0 ]]
}

# Suspends the launchers above a worker, from the top down, since su stops itself when it sees its child stop.
protect_from_launchers() {
  local chain=() id=${parent_in_plan[$1]} below=$1
  while [[ $id != top ]]; do
    chain=("$id" "${chain[@]}")
    call_if_defined "watch_exit_under_${program_of[$id]}" "${id%:*}" "$below"
    note_branch "$id" "$below"
    below=$id id=${parent_in_plan[$id]}
  done
  for id in "${chain[@]}"; do
    # A job gets no signal, and may need the script that runs it, so only a restarter above it is stopped.
    if [[ ${role_of[$id]} == launcher ]] && { [[ ${role_of[$1]} == worker ]] || is_known_restarter "$id"; }; then protect_from "$id"; fi
  done
}
