# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: pidfiles.sh
# A queue worker that no step covers loses its job with the instance. It is reported, and never signalled.
# Each row is PROGRAM PID STEP_THAT_WOULD_COVER_IT.
uncovered_rows=()

# A title is up to 10 s old, and a worker that a user's line has stopped may need a moment to exit.
readonly QUIET_SHOWS_WITHIN=1100

# list_uncovered ROLE...
list_uncovered() {
  local name id step
  uncovered_rows=()
  for name in "${!running_programs[@]}"; do
    [[ " $* " == *" ${trait[$name.role]} "* ]] || continue
    step=auto
    [[ ! ${trait[$name.step]} ]] || step=${trait[$name.step]}
    for id in ${running_programs[$name]}; do
      is_covered "$id" "$name" || uncovered_rows+=("$name ${id%:*} $step")
    done
  done
  if ! has_step beanstalkWorker && ! is_ignored sqsd && read_pid_file "$SQSD_PID_FILE" && ! is_covered_by_a_drain "${id_of[$pid_in_file]}"; then
    uncovered_rows+=("sqsd $pid_in_file beanstalkWorker")
  fi
}

# is_covered ID PROGRAM
is_covered() {
  local pid=${1%:*} idle=${trait[$2.idleTitle]}
  is_covered_by_a_drain "$1" && return 0
  is_main_process "$1" "$2" || return 0
  if is_off_limits "$pid" || is_ignored_process "$pid" || is_orchestrated "$pid"; then return 0; fi
  read_title "$pid"
  [[ $idle && $process_title =~ $idle ]]
}

# Another hook's drain leaves a mark on what it has told, and holds the instance for it.
is_covered_by_a_drain() { [[ ${role_of[$1]} ]] || { [[ $state ]] && compgen -G "$state_root/.once/$1.*" >/dev/null; }; }

check_for_uncovered_work() {
  local row name pid step until=$now
  local -A others
  ! has_step command || until=$((now + QUIET_SHOWS_WITHIN))
  while list_uncovered worker runner; ((${#uncovered_rows[@]} && now < until)) && [[ ! $in_last_call ]]; do
    sleep_for 25
    read_clock
  done
  for row in "${uncovered_rows[@]}"; do
    name=${row%% *}
    others[$name]=$((${others[$name]:--1} + 1))
  done
  for row in "${uncovered_rows[@]}"; do
    name=${row%% *} step=${row##* } pid=${row#* } pid=${pid% *}
    [[ ${others[$name]} ]] || continue
    ((${others[$name]} == 0)) || pid+=" and ${others[$name]} more"
    others[$name]=''
    problem uncovered "No step covers $name (pid $pid), which may lose a job: add $step to steps, or set ignore: ['^$name\$']"
  done
}

probe_uncovered_work() {
  local row name
  list_uncovered worker runner
  for row in "${uncovered_rows[@]}"; do
    name=${row%% *}
    finding work "$name" "uncovered; add ${row##* }; or ignore ^$name\$"
    finding fail uncovered "no step covers $name, so a drain would end as uncovered"
  done
}
