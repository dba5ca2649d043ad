# shellcheck shell=bash disable=SC2004,SC2034,SC2154
## A step type is a set of functions, which take the step's number and find its options in option[STEP.NAME]:
##   TYPE_find       looks for work among changed_pids, touches nothing, and calls plan_process and `found`.
##   TYPE_quiet      optional: stops new work in a way of its own. It is called at each look in the step's turn.
##   TYPE_busy       optional: succeeds while work is left beside the step's processes, and calls waiting_for. It is
##                   called at each poll, so it should start no process.
##   TYPE_last_call  optional: acts at the deadline, and succeeds if that is worth waiting for.
##   TYPE_close      optional: is called when waiting ends, however it ends.
##   TYPE_probe      optional: adds findings to a probe.
# A type that takes requests goes before those that follow them. One that knows its program is the first to own it, and
# one that takes what is left is the last. One that finds work itself also decides the order in which its workers are told.
declare -A option takes_requests follows_requests knows_its_program takes_what_is_left finds_work_itself said
steps=() step_type=() sought=() seen=() in_turn=() waiting_reason=() busy_steps=()

# add_step TYPE [NAME=VALUE]...
add_step() {
  local setting step=$((${#steps[@]} + 1))
  steps+=("$step")
  step_type[step]=$1
  for setting in "${@:2}"; do
    set_option "$step" "${setting%%=*}" "${setting#*=}"
  done
}

# set_option STEP NAME VALUE
set_option() { option[$1.$2]=$3; }

has_step() { [[ " ${step_type[*]} " == *" $1 "* ]]; }

step_log() { log "Step $1 (${step_type[$1]}): $2"; }

# say_once STEP TEXT
say_once() {
  [[ ! ${said[$2]} ]] || return 0
  said[$2]=1
  if [[ $mode == probe ]]; then finding ok "${step_type[$1]}" "$2"; else step_log "$1" "$2"; fi
}

# step_problem STEP OUTCOME TEXT
step_problem() { problem "$2" "Step $1 (${step_type[$1]}): $3"; }

# looking_for STEP WHAT
looking_for() { sought[$1]=$2; }

# found STEP WHAT
found() {
  [[ ! ${seen[$1]} ]] || return 0
  seen[$1]=$2
  record_found "$1"
}

# claim STEP PID [REACHED]: plans a process that the step has found.
claim() {
  plan_process "$1" "$2" "${3:-named}" || return 1
  found "$1" "${name_of[${id_of[$2]}]}"
}

# waiting_for STEP WHAT
waiting_for() { waiting_reason[$1]=$2; }

has_turn() { [[ ${in_turn[$1]} ]]; }

is_behind_front_end() {
  local step
  [[ ${finds_work_itself[${step_type[$1]}]} ]] && return 0
  for ((step = 1; step < $1; step++)); do
    [[ ${takes_requests[${step_type[step]}]} ]] && return 0
  done
  return 1
}

find_work() {
  local step type first=() second=() last=()
  for step in "${steps[@]}"; do
    type=${step_type[step]}
    if [[ ${knows_its_program[$type]} ]]; then
      first+=("$step")
    elif [[ ${takes_what_is_left[$type]} ]]; then
      last+=("$step")
    else
      second+=("$step")
    fi
  done
  for step in "${first[@]}" "${second[@]}" "${last[@]}"; do
    "${step_type[step]}_find" "$step"
  done
}

# Sets busy_steps. Application servers kill their own requests soon after TERM, so a step that follows requests has
# its turn only when the steps before it that take them are idle.
check_steps() {
  local step type requests_open=''
  busy_steps=()
  check_plan
  for step in "${steps[@]}"; do
    type=${step_type[step]} waiting_reason[step]=''
    if [[ ! ${in_turn[step]} ]] && ! begin_turn "$step" "${follows_requests[$type]:+$requests_open}"; then
      waiting_for "$step" "its turn, after the requests before it"
      busy_steps+=("$step")
      continue
    fi
    [[ ! $table_is_fresh ]] || call_if_defined "${type}_quiet" "$step"
    if { is_defined "${type}_busy" && "${type}_busy" "$step"; } || [[ ${busy_ids[step]} ]]; then
      busy_steps+=("$step")
      [[ ! ${takes_requests[$type]} ]] || requests_open=yes front_end_is_busy=yes
    fi
  done
}

# begin_turn STEP REQUESTS_OPEN
begin_turn() {
  [[ ! $2 || $in_last_call ]] || return 1
  if [[ ! $table_is_fresh ]]; then
    request_look
    return 1
  fi
  in_turn[$1]=1
}

# Sets `description` to what a busy step waits for.
describe_step() {
  describe_busy "$1"
  [[ ${in_turn[$1]} && $description ]] || description=${waiting_reason[$1]}
}

close_steps() {
  local step
  for step in "${!in_turn[@]}"; do
    call_if_defined "${step_type[step]}_close" "$step"
  done
}

check_that_work_was_found() {
  local step
  for step in "${steps[@]}"; do
    [[ ${seen[step]} || ${option[$step.optional]} ]] || step_problem "$step" nothing-found "found no ${sought[step]}"
  done
}

# claim_program STEP NAME: plans every process that the catalog knows by this name.
claim_program() {
  local id
  for id in ${running_programs[$2]}; do
    if [[ ${role_of[$id]} == worker ]]; then
      found "$1" "${name_of[$id]}"
    elif is_main_process "$id" "$2"; then
      claim "$1" "${id%:*}"
    fi
  done
}
