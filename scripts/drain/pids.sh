# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Pids are reused, so a process is known by an id: PID:START_TIME.
process_id='' process_stat=() process_title='' process_command='' process_variable='' status_value=''

# These are places in process_stat.
readonly STATE=0 PARENT=1 GROUP=2 SESSION=3 TERMINAL=4 FLAGS=6 THREADS=17 STARTED=19 BLOCKED=29 IGNORED=30 CAUGHT=31 EXIT_STATUS=49

# Sets process_stat to the fields of /proc/PID/stat after the name, which may itself hold spaces and brackets.
read_stat() {
  local text=''
  IFS= read -r -d '' text 2>/dev/null <"/proc/$1/stat"
  text=${text#*) }
  [[ $text != *')'* ]] || text=${text##*) }
  # shellcheck disable=SC2206
  process_stat=($text)
  [[ $text ]]
}

# Sets process_id and process_stat, and fails if the process has exited. A zombie has, unless other threads live on.
identify() {
  process_id=''
  read_stat "$1" || return 1
  process_id=$1:${process_stat[STARTED]}
  [[ ${process_stat[STATE]} != [ZX] || ${process_stat[THREADS]} -gt 1 ]]
}

is_running() { identify "${1%:*}" && [[ $process_id == "$1" ]]; }

# This is the cheapest sign of life: a process loses the link to its program as it exits.
has_program() { [[ -e /proc/${1%:*}/exe ]]; }

# A fork still runs its parent's program. The kernel flags it until it starts another.
is_fork() { read_stat "${1%:*}" && ((process_stat[FLAGS] & 0x40)); }

# is_older_than ID HUNDREDTHS
is_older_than() { ((now - ${1#*:} >= $2)); }

# Sets process_title to the first argument, where servers show their state.
read_title() {
  process_title=''
  IFS= read -r -d '' process_title 2>/dev/null <"/proc/${1%:*}/cmdline"
}

# Sets process_command. A program that sets its title may pad it with thousands of empty arguments.
# If the process exits meanwhile, read fails and leaves its variable as it was.
read_command() {
  local word empty=0
  process_command=''
  while word=''; IFS= read -r -d '' word || [[ $word ]]; do
    if [[ $word ]]; then
      process_command+=${process_command:+ }$word empty=0
    elif ((++empty > 3)); then
      break
    fi
  done 2>/dev/null <"/proc/${1%:*}/cmdline"
}

# read_status PID FIELD: sets status_value. The file is read whole: if its process exits, bash cannot seek back in it,
# and would hand the unread lines to the next read of any file.
read_status() {
  local text=''
  IFS= read -r -d '' text 2>/dev/null <"/proc/$1/status"
  [[ $text =~ $'\n'$2:$'\t'([^$'\n']*) ]] && status_value=${BASH_REMATCH[1]}
}

# Sets process_variable from the environment that a process was started with: read_variable PID NAME
read_variable() {
  local setting
  process_variable=''
  while IFS= read -r -d '' setting; do
    [[ $setting != "$2="* ]] || process_variable=${setting#*=}
  done 2>/dev/null <"/proc/$1/environ"
  [[ $process_variable ]]
}

# run_program_of PID ARGUMENT...: runs a process's program again, as its own user, since any user can take any title.
run_program_of() {
  local field user='' as_user=()
  for field in Uid Gid; do
    read_status "$1" "$field" || return 1
    user+=${user:+:}${status_value%%$'\t'*}
  done
  [[ $user == "$EUID":* ]] || as_user=(chroot --userspec="$user" --groups="${user#*:}" /)
  timeout --signal=KILL 10 "${as_user[@]}" "/proc/$1/exe" "${@:2}" </dev/null 2>&1
}

identify $$
readonly SELF=$process_id
