# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: wrappers.sh units.sh
follows_requests["systemd"]=1

# For each step: the unit's full name, the id of its main process, and how far the stop has come:
# unanswered, refused, prepared, stopping or stopped.
unit_name=() unit_main=() unit_stage=()

# Succeeds while the unit is up, or when systemd does not say.
read_unit() {
  local id=
  show_unit "${option[$step.unit]}" Id,ActiveState,MainPID,TriggeredBy || return 0
  identify "${property[MainPID]:-0}"
  unit_name[step]=${property[Id]} unit_main[step]=$id
  why[step]="${property[Id]}, which is ${property[ActiveState]}${id:+ with pid ${id%:*}}"
  [[ ${property[ActiveState]} != inactive && ${property[ActiveState]} != failed ]]
}

systemd_find() {
  sought[step]="active unit ${option[$step.unit]}"
  [[ ! ${seen[step]} ]] && has_systemd && read_unit && [[ ${property[Id]} ]] && found "${why[step]}"
}

systemd_quiet() {
  [[ ${unit_stage[step]:-unanswered} == unanswered ]] && has_systemd || return 0
  if ! read_unit; then
    unit_stage[step]=${seen[step]:+stopped}
  elif [[ ! ${property[Id]} ]]; then
    unit_stage[step]=unanswered why[step]="systemd to answer${systemctl_output:+ ($systemctl_output)}"
  elif make_stop_safe; then
    unit_stage[step]=prepared
    # A wrapper's death would make systemd kill the real program, so that is signalled first.
    [[ ! ${unit_main[step]} ]] || track_wrapped "${unit_main[step]%:*}"
    signal_new_processes "${option[$step.signal]}"
  else
    unit_stage[step]=refused
  fi
}

# A plain stop kills at TimeoutStopSec, runs an ExecStop that may kill sooner, and signals a pool's children too.
# A timeout of 0 means none, also to versions that do not know "infinity".
make_stop_safe() {
  local settings=(Restart=no RestartForceExitStatus= TimeoutStopSec=0 SendSIGHUP=no "KillSignal=SIG${option[$step.signal]}")
  if [[ ${unit_name[step]} != *.service ]]; then
    step_problem step-failed "${unit_name[step]} is not a service; list a step for each service in it"
    return 1
  fi
  # Without a main process, `mixed` would kill all the others at once, and only ExecStop knows what to stop.
  [[ ! ${unit_main[step]} ]] || settings+=(ExecStop= KillMode=mixed)
  write_drop_in "${unit_name[step]}" stop "${settings[@]}" && run_systemctl daemon-reload
}

# Its sockets and timers stop too, or they would start it again.
stop_unit() {
  local triggers
  unit_stage[step]=stopping
  read_unit || return 0
  read -ra triggers <<<"${property[TriggeredBy]}"
  # Another step may have sent this signal. Unlike a signal, a stop is safe to repeat.
  if [[ ${unit_main[step]} ]] && ! recall "$step-systemd.stopping"; then
    remember "$step-systemd.stopping" yes
    once "${unit_main[step]}.${option[$step.signal]}" || return 0
  fi
  run_systemctl stop --no-block -- "${unit_name[step]}" "${triggers[@]}" && step_log "stopping ${unit_name[step]}"
}

check_unit() { read_unit || unit_stage[step]=stopped; }

# Asking systemd starts a process, so that waits until the main process has gone.
systemd_busy() {
  case ${unit_stage[step]} in
    '' | stopped) return 1 ;;
    unanswered) return 0 ;;
    prepared) processes_busy && return 0; stop_unit ;;
  esac
  [[ ${unit_main[step]} ]] && is_running "${unit_main[step]}" && return 0
  ! is_rested systemd && ((!fresh)) || metered systemd check_unit
  [[ ${unit_stage[step]} != stopped ]]
}

systemd_unchanged() {
  if [[ ${pending[step]} ]]; then processes_unchanged; else [[ -e /proc/${unit_main[step]%:*}/exe ]]; fi
}

systemd_probe() {
  [[ ! ${seen[step]} || ${unit_name[step]} == *.service ]] ||
    finding fail systemd "${unit_name[step]} is not a service; list a step for each service in it"
}
