# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: processes.sh
readonly SIDEKIQ_TITLE='sidekiq [0-9]*\[* of * busy\]*'
readonly SIDEKIQ_BOOTING='^([^ ]*/)?(j?ruby[0-9.]*( -[^ ]+)* ([^ ]*/)?)?(bundle[0-9.]* exec ([^ ]*/)?)?sidekiq( -| *$)'
booting=()

has_sidekiq_title() {
  read_title "$1"
  # shellcheck disable=SC2053
  [[ $title == $SIDEKIQ_TITLE ]]
}

# Sidekiq traps signals only once the application has loaded, and shows a title just after. One that has shown none
# in five minutes is some other program.
is_booting() {
  identify "$1" && ((now - stat[19] < 30000)) && read_command_line "$1" && [[ $command_line =~ $SIDEKIQ_BOOTING ]]
}

sidekiq_find() {
  local pid
  sought[step]="Sidekiq process" booting[step]=''
  find_titled '*sidekiq*' '*ruby*' '*bundle*'
  for pid in "${pids[@]}"; do
    if is_booting "$pid"; then
      is_off_limits "$pid" && continue
      booting[step]+="$id "
      found "pid $pid, which is still starting"
    elif has_sidekiq_title "$pid"; then
      # A job's fork keeps the title that its parent had, and is that job's business.
      read_stat "$pid" && ! has_sidekiq_title "${stat[1]}" && track "$pid"
    fi
  done
}

sidekiq_quiet() {
  local each
  if ((!in_last_call)); then
    signal_new_processes TSTP
    return
  fi
  # A replacement would take the jobs that have just been put back.
  for each in ${booting[step]}; do
    signal_once STOP "$each"
  done
  booting[step]=
  stop_new_processes TERM
}

# The title is up to 10 s old, so "0 busy" counts only in a title that was written after the quiet.
sidekiq_is_working() {
  is_running "$1" || return 1
  read_title "$1"
  [[ $title != *'[0 of '*' busy]'*' stopping'* ]]
}

sidekiq_busy() {
  local each starting=
  if ((in_last_call)); then
    processes_busy
    return
  fi
  for each in ${booting[step]}; do
    starting=${each%:*}
    is_booting "$starting" || must_look=1
  done
  processes_busy sidekiq_is_working && return 0
  why[step]="pid $starting to finish starting"
  [[ $starting ]]
}

sidekiq_unchanged() {
  read_title "${pending[step]%% *}"
  [[ $title && $title != *'[0 of '*' stopping'* && ! ${booting[step]} ]]
}

# On TERM, Sidekiq gives its jobs 25 s more, and then puts them back on the queue.
sidekiq_last_call() { unsignalled[step]=${pending[step]}; }
