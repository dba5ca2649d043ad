# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# The plan is written down as it grows. A command that takes over reads it back, and so does one for another hook whose
# step names the same work: by then a worker may have exited, removed its pid file or changed its title.
declare -A is_recorded
is_restoring='' step_key=''

# Sets step_key, which is the same for two steps that look for the same work.
find_step_key() {
  step_key=${step_type[$1]}
  [[ $step_key == nginx ]] || step_key+=" ${option[$1.pidFile]}${option[$1.match]}${option[$1.unit]}${option[$1.port]}"
  step_key+=${option[$1.name]}${option[$1.service]}${option[$1.label]}
  step_key=${step_key//[[:space:]]/_}
}

record_process() {
  [[ ${is_recorded[$1]} != "${role_of[$1]}" && ! $is_restoring ]] || return 0
  is_recorded[$1]=${role_of[$1]}
  # The jobs of a long drain are many, and a later command finds those that still have a parent.
  [[ ${role_of[$1]} != job || ${marks[$1.fork]} || ${role_of[${parent_in_plan[$1]}]} != launcher ]] || return 0
  find_step_key "${owner_of[$1]}"
  append plan "$step_key $1 ${role_of[$1]} ${program_of[$1]} ${signal_of[$1]:--} ${name_of[$1]//$'\n'/ }"
}

record_found() {
  find_step_key "$1"
  append plan "$step_key - found"
}

restore_plan_of() {
  local step=$1 folder id line
  is_restoring=yes
  for folder in "$state_root"/*; do
    drain_has_begun "$folder" || continue
    recall_all plan "$folder"
    for line in "${recalled_lines[@]}"; do
      restore_line "$step" "$line"
    done
  done
  is_restoring=''
  # These files are from the first release of this script.
  if recall "$step-${step_type[step]}.found"; then found "$step" "$recalled"; fi
  recall_all "$step-${step_type[step]}.processes"
  for id in "${recalled_lines[@]}"; do
    if is_running "$id"; then plan_process "$step" "${id%:*}" named; else mark_orphans "$step"; fi
  done
}

# restore_line STEP LINE
restore_line() {
  local step=$1 id role program signal name
  find_step_key "$step"
  [[ $2 =~ ^"$step_key "([^ ]+)\ ([a-z]+)\ ?([^ ]*)\ ?([^ ]*)\ ?(.*) ]] || return 0
  id=${BASH_REMATCH[1]} role=${BASH_REMATCH[2]} program=${BASH_REMATCH[3]} signal=${BASH_REMATCH[4]} name=${BASH_REMATCH[5]}
  if [[ $role == found ]]; then
    found "$step" "what an earlier command found"
  elif is_running "$id"; then
    restore_running "$step" "$id" "$role" "$signal"
  elif [[ $role == worker && ! ${role_of[$id]} ]]; then
    restore_ended "$step" "$id" "$program" "$name" "$signal"
  fi
}

# restore_running STEP ID ROLE SIGNAL: a worker keeps its signal, which the step alone may not give again.
restore_running() {
  # What showed it to be a launcher may be gone, and it would then pass for a worker.
  if [[ $3 == launcher ]] && { is_marked "$2.restarter" || starts_nothing "$2" || [[ ${role_of[$2]:-launcher} != launcher ]]; }; then
    add_launcher "$1" "$2"
    if is_marked "$2.restarter"; then stop_restarter "$2"; elif is_running "$2" && [[ ${process_stat[STATE]} == T ]]; then suspend "$2"; fi
    return
  elif [[ $3 != worker ]]; then
    plan_process "$1" "${2%:*}" named
    return
  fi
  [[ ${role_of[$2]} == worker ]] || add_worker "$1" "$2" named
  if is_marked "$2.$4"; then set_signal "$2" "$4"; fi
}

# restore_ended STEP ID PROGRAM NAME SIGNAL: if it is a zombie, its launcher is still suspended and has yet to go on.
restore_ended() {
  local id=$2 pid=${2%:*}
  identify "$pid"
  if [[ $process_id == "$id" ]]; then parent_of[$pid]=${process_stat[PARENT]}; else parent_in_plan[$id]=top; fi
  add_to_plan "$1" "$id" worker
  program_of[$id]=$3 name_of[$id]=$4 handler_of[$id]=sure signal_of[$id]=$5
  note_worker_under "${parent_in_plan[$id]}" "$id"
  account_for_worker "$id"
  protect_from_launchers "$id"
}

# mark_orphans STEP: the forks that a worker left behind have been told already, whatever a pattern matches.
mark_orphans() {
  local pid
  for pid in ${children_of[1]}; do
    if is_fork "$pid" && [[ ${option[$1.match]} && ${command_of[$pid]} =~ ${option[$1.match]} ]]; then mark "${id_of[$pid]}.fork"; fi
  done
}
