# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: command.sh undo/ways.sh undo/timer.sh
# Each change is written down before it is made, and is not made if it cannot be written. An entry is the name of the
# function that undoes it, without undo_, and that function's arguments. An undo can safely run twice.
declare -A is_journaled has_way_back
journal=() entry_words=()

readonly INSTANCE_STAYS=yes

read_journal() {
  local entry
  recall_all journal
  journal=("${recalled_lines[@]}")
  for entry in "${journal[@]}"; do
    is_journaled[$entry]=1
    split_entry "$entry"
    [[ ${entry_words[0]} != restart_* ]] || has_way_back[${entry_words[1]}]=1
  done
}

# Sets entry_words.
split_entry() {
  set -o noglob
  # shellcheck disable=SC2206
  entry_words=($1)
  set +o noglob
}

write_down() {
  [[ ! ${is_journaled[$*]} ]] || return 0
  if ! set_timer || ! printf '%s\n' "$*" 2>/dev/null >>"$state/journal"; then
    problem step-failed "Could not write the journal or set the timer that resumes, so some work was not quieted; is /run full?"
    return 1
  fi
  is_journaled[$*]=1
  journal+=("$*")
}

# before_change KIND ARGUMENT...: the change is made only if this succeeds. A scale-in makes its own changes.
before_change() { ! is_terminating && "note_$1" "${@:2}"; }

note_suspend() { write_down suspend "$1"; }

# This runs in the process that is about to read a suspended launcher's output.
note_reader() { identify "$BASHPID" && write_down reader "$process_id" "$1"; }

note_disarm() { return 1; }

note_signal() {
  local id=$1
  if ! can_resume "$id"; then
    step_problem "${owner_of[$id]}" step-failed "${name_of[$id]} was not quieted: $refusal"
    return 1
  fi
  note_way_back
}

note_way_back() {
  [[ ${has_way_back[$way_root]} ]] || write_down "${way_back[@]}" || return 1
  has_way_back[$way_root]=1
}

# A unit that runs one job is not started again when it has ended, since its timer will do that.
note_drop_in() {
  local kind=service
  [[ " ${journal[*]} " != *" drop_in $1 "* ]] || return 0
  show_unit "$1" SubState,Type,TriggeredBy || return 1
  [[ ${property[Type]} != oneshot && ${property[TriggeredBy]} != *.timer* ]] || kind=job
  write_down drop_in "$1" "${property[SubState]}" "$kind"
}

# note_stop UNIT TRIGGERS
note_stop() {
  local trigger
  [[ ${unit_main[$1]} ]] && find_way_of_unit "${unit_main[$1]%:*}" && note_way_back || return 1
  for trigger in $2; do
    if try_systemctl is-active -- "$trigger"; then write_down trigger "$trigger" || return 1; fi
  done
}

# The policy is read from what Docker said before any command changed it.
note_policy() {
  [[ " ${journal[*]} " != *" policy $1 "* ]] || return 0
  [[ ${container_details[$1]} =~ \"RestartPolicy\":(\{[^\}\ ]*\}) ]] && write_down policy "$1" "${BASH_REMATCH[1]}"
}

# The lines are kept beside the journal, since the script that resumes may have other steps.
note_line() {
  local step=$1 name=${#journal[@]}.line
  [[ ${option[$step.resume]} ]] || return 1
  follow_line_of_a_quiet "$step"
  [[ ${quiet_run[step]} != *.line ]] || return 0
  remember "$name.resume" "${option[$step.resume]}"
  write_down line "$name" "${option[$step.user]}" && remember "$name" "${option[$step.quiet]}"
}

# With nothing left to undo, a later drain must find no trace of this quiet.
forget_the_quiet() {
  local file files=()
  for file in "$state"/* "$state_root"/.once/*; do
    case ${file##*/} in queue | changing | timer.log) ;; *) files+=("$file") ;; esac
  done
  rm -f "$state/expires" "${files[@]}"
}
