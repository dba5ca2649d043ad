# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# ACCOUNT. Says how each worker ended, from its title, its exit status, and what its supervisor saw.
declare -A ending_of
ended_ids=() exit_kind='' exit_number=''

# A program that outlives its signal by this long has a handler at work.
readonly HANDLING_TIME=150

# set_exit code|signal NUMBER
set_exit() { exit_kind=$1 exit_number=$2; }

# Sets exit_kind and exit_number, which are empty if nobody kept them. A zombie keeps its own.
find_exit() {
  local id=$1
  set_exit '' ''
  identify "${id%:*}"
  if [[ $process_id == "$id" && ${process_stat[EXIT_STATUS]} ]]; then
    if ((process_stat[EXIT_STATUS] & 127)); then
      set_exit signal $((process_stat[EXIT_STATUS] & 127))
    else
      set_exit code $((process_stat[EXIT_STATUS] >> 8))
      # systemd collects its own zombies before it answers, and the unit may allow this code.
      ((exit_number == 0 || process_stat[PARENT] != 1)) || find_exit_in_unit "$id"
    fi
  elif [[ ${pm2_exit_log[$id]} ]]; then
    find_exit_under_pm2 "$id"
  else
    find_exit_of_container "$id" || find_exit_in_unit "$id"
  fi
}

# A unit may count some codes as a success. One whose ExecStart begins with a dash counts all, which shows nothing.
find_exit_in_unit() {
  [[ ${unit_of[$1]} ]] && show_unit "${unit_of[$1]}" ExecMainPID,ExecMainCode,ExecMainStatus,Result,ExecStart || return 0
  [[ ${property[ExecMainPID]} == "${1%:*}" ]] || return 0
  case ${property[ExecMainCode]} in
    1)
      set_exit code "${property[ExecMainStatus]}"
      [[ ${property[Result]} != success || ${property[ExecStart]} == *ignore_errors=yes* ]] || set_exit code 0
      ;;
    2 | 3) set_exit signal "${property[ExecMainStatus]}" ;;
  esac
}

account_for_idle() { record_ending "$1" clean "was idle, and takes no more work"; }

account_for_exit() {
  local id=$1
  if [[ ${role_of[$id]} == worker ]]; then
    account_for_worker "$id"
  elif is_job_of_its_own "$id"; then
    # A job's exit code is its own affair. PIPE is how the end of a pipeline stops.
    find_exit "$id"
    if [[ $exit_kind == signal && $exit_number != 13 && ${trait[${program_of[$id]}.role]} != pause ]]; then
      record_ending "$id" lost "was killed by $(kill -l "$exit_number")"
    elif [[ ${option[${owner_of[$id]}.signal]} == none ]]; then
      record_ending "$id" clean "ended by itself"
    fi
  fi
}

# A script that a step has named, and that has run no worker, is a job too.
is_job_of_its_own() {
  [[ ${role_of[$1]} == job || (${is_named[$1]} && ! ${had_worker[$1]} && ! ${is_restarter[$1]}) ]] &&
    [[ ${role_of[${parent_in_plan[$1]}]:-launcher} == launcher ]] && ! is_marked "$1.fork"
}

account_for_worker() {
  local id=$1 program=${program_of[$1]} how=exited
  if recall_mark "$id.ended"; then
    record_ending "$id" "${recalled%% *}" "${recalled#* }"
    return
  fi
  find_exit "$id"
  case $exit_kind in
    signal) how="was killed by $(kill -l "$exit_number")" ;;
    code) how="exited with $exit_number" ;;
  esac
  if [[ $in_last_call ]]; then
    record_ending "$id" late "$how after the deadline"
  elif [[ ${idle_when_told[$id]} ]]; then
    record_ending "$id" clean "had no request open, and $how"
  elif [[ ${trait[$program.idleTitle]} ]]; then
    # It exits with 0 also when it has put its jobs back, but only after its own time limit.
    if [[ $exit_kind$exit_number == code0 ]] && ((now - ${told_at[$id]:-$now} < 100 * ${trait[$program.stopSeconds]:-0})); then
      record_ending "$id" clean "finished, and $how"
    else
      record_ending "$id" lost "$how before its title showed that it was idle"
    fi
  elif ran_into_its_own_limit "$id"; then
    record_ending "$id" lost "$how at its own limit of ${trait[$program.stopSeconds]} s, which ends the work that it still has"
  elif [[ ! $exit_kind ]] && exit_is_clean "$id"; then
    record_ending "$id" clean "exited, and nobody kept its exit status"
  elif exit_is_clean "$id"; then
    record_ending "$id" clean "finished, and ${how/was killed by/ended on}"
  elif [[ ${told_at[$id]} && ${handler_of[$id]} == none ]]; then
    record_ending "$id" lost "had no handler for ${signal_of[$id]}, so any job that it had was lost"
  else
    record_ending "$id" lost "$how, and nothing shows that it was idle"
  fi
}

ran_into_its_own_limit() {
  local limit=$((100 * ${trait[${program_of[$1]}.stopSeconds]:-0})) took=$((now - ${told_at[$1]:-$now}))
  ((limit > 0 && took >= limit && took < limit + 250))
}

# Some handlers end by raising their signal again. A shell or a JVM reports a signal as 128 plus its number, and of those
# only ILL, ABRT, BUS, KILL and SEGV are a crash.
exit_is_clean() {
  local id=$1 lingered=''
  ((now - ${told_at[$id]:-$now} < HANDLING_TIME)) || lingered=yes
  find_signal_number "${signal_of[$id]}"
  case $exit_kind$exit_number in
    code0) return 0 ;;
    code13[24579]) return 1 ;;
    code129 | code1[3-5][0-9]) [[ ${handler_of[$id]} != none ]] ;;
    "signal$signal_number") [[ ${handler_of[$id]} == sure || ($lingered && ${handler_of[$id]} != none) ]] ;;
    '')
      # One of the user's lines may have stopped a worker that this drain has not told.
      if was_told "$id"; then [[ ${handler_of[$id]} != none || $lingered ]]; else has_step command; fi ;;
    *) return 1 ;;
  esac
}

# record_ending ID clean|lost|late TEXT
record_ending() {
  [[ ${ending_of[$1]} ]] || ended_ids+=("$1")
  ending_of[$1]=$3
  mark "$1.ended" "$2 $3"
  [[ $2 != lost ]] || step_problem "${owner_of[$1]}" cut-short "${name_of[$1]} $3"
}

report_endings() {
  local id
  for id in "${ended_ids[@]}"; do
    report "End: ${name_of[$id]} ${ending_of[$id]}"
  done
  for id in "${!is_active[@]}"; do
    if [[ ${role_of[$id]} == worker && ! ${ending_of[$id]} ]]; then report "End: ${name_of[$id]} was still running"; fi
  done
}
