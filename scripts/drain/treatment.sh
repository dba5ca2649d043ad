# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: supervisors.sh sockets.sh
# Each worker has one treatment: a signal, or `none`, and a way to tell that it has finished.
declare -A signal_of handler_of waits_for_requests worker_in_group
chosen_signal=''

# choose_signal STEP PID REACHED: sets chosen_signal, and fails if the process has no handler for it. TERM is every
# step's default, so it gives way to the signal that a plain stop of this program would send.
choose_signal() {
  local pid=$2
  chosen_signal=${option[$1.signal]:-TERM}
  if [[ $chosen_signal != TERM ]]; then
    handles_signal "$pid" "$chosen_signal"
    return
  fi
  if [[ ${step_type[$1]} == process && $3 == named ]] && handles_signal "$pid" TERM; then return 0; fi
  find_stop_signal "$pid"
  if [[ $stop_signal != TERM ]] && ! prefers_term "$pid" && handles_signal "$pid" "$stop_signal"; then
    chosen_signal=$stop_signal
    return 0
  fi
  handles_signal "$pid" TERM
}

# A supervisor's built-in signal may be one that the program never asked for, as INT is for Python.
prefers_term() { [[ $stop_signal_is_built_in ]] && surely_handles_signal "$1" TERM; }

# choose_treatment STEP ID REACHED
choose_treatment() {
  local step=$1 id=$2 pid=${2%:*} program=${program_of[$2]} asked=${option[$1.signal]:-TERM}
  if is_workload "$program" && [[ $asked == TERM || ${trait[$program.idleTitle]} ]]; then
    signal_of[$id]=${trait[$program.signal]} handler_of[$id]=sure
    # Such a server has no safe signal. A step that names it still stops it, once it has no request open.
    if [[ ${signal_of[$id]} == none && ${trait[$program.role]} == server ]]; then
      waits_for_requests[$id]=1
      [[ ${finds_work_itself[${step_type[step]}]} ]] || signal_of[$id]=TERM
    fi
  else
    handler_of[$id]=none
    if choose_signal "$step" "$pid" "$3"; then
      handler_of[$id]=likely
      if is_workload "$program" || surely_handles_signal "$pid" "$chosen_signal"; then handler_of[$id]=sure; fi
    fi
    signal_of[$id]=$chosen_signal
  fi
  if [[ ${finds_work_itself[${step_type[step]}]} ]] && is_server "$id"; then
    waits_for_requests[$id]=1
    # It would die of any signal, or ignore it as the first process of a container.
    [[ ${handler_of[$id]} != none ]] || signal_of[$id]=none
  fi
  worker_in_group[${group_of[$pid]:-none}]=$id
  queue_worker "$id"
}

set_signal() { signal_of[$1]=$2; }

# A program that the catalog does not know is a server if it listens.
is_server() {
  if is_workload "${program_of[$1]}"; then [[ ${trait[${program_of[$1]}.role]} == server ]]; else is_listening "$1"; fi
}

# Such a worker does not exit when it has finished, so nothing will restart it.
stays_up() { [[ ${signal_of[$1]} == none || (${trait[${program_of[$1]}.idleTitle]} && ! $in_last_call) ]]; }
