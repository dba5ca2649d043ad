# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# What is known about programs is data, which known_programs at the end of the script loads into trait[NAME.TRAIT].
# Without a name that the catalog lists, a process costs no regex.
declare -A trait programs_named program_of_command
recognised='' recognised_role='' ignored_patterns=()

# add_program NAME ROLE 'FIRST_WORD...' COMMAND_REGEX [TRAIT=VALUE]...
add_program() {
  local word setting
  trait[$1.role]=$2 trait[$1.command]=$4
  for word in $3; do
    programs_named[:$word]+="$1 "
  done
  for setting in "${@:5}"; do
    trait[$1.${setting%%=*}]=${setting#*=}
  done
}

# Sets `recognised` and recognised_role, and fails for a program that the catalog does not know.
recognise() {
  recognised=${program_of_command[:${command_of[$1]}]}
  [[ $recognised ]] || look_up_command "${command_of[$1]}"
  recognised_role=${trait[$recognised.role]:-unknown}
  if [[ ${trait[$recognised.threads]} ]] && is_stale_copy "$1" "$recognised"; then recognised_role=helper; fi
  [[ $recognised != unknown ]]
}

look_up_command() {
  local word=${1%% *}
  word=${word##*/}
  word=${word#[[-]}
  for recognised in ${programs_named[:${word%%[0-9:.]*}]} unknown; do
    [[ $recognised == unknown || $1 =~ ${trait[$recognised.command]} ]] && break
  done
  ((${#program_of_command[@]} < 5000)) || program_of_command=()
  program_of_command[:$1]=$recognised
}

# A job's fork keeps the title that its worker had, but not the worker's threads.
is_stale_copy() { is_fork "$1" && ((process_stat[THREADS] < ${trait[$2.threads]})); }

is_workload() { [[ ${trait[$1.role]} == front-end || ${trait[$1.role]} == server || ${trait[$1.role]} == worker ]]; }

add_ignore() { ignored_patterns+=("$1"); }

# is_ignored TEXT: the text is a command line, or the name of a program, a unit or a container.
is_ignored() {
  local pattern
  for pattern in "${ignored_patterns[@]}"; do
    [[ $1 =~ $pattern ]] && return 0
  done
  return 1
}

# A helper, such as Redis or a log shipper, serves the work and is not work itself.
is_helper() {
  recognise "$1"
  [[ $recognised_role == helper ]]
}

is_ignored_process() {
  ((${#ignored_patterns[@]})) || return 1
  is_ignored "${command_of[$1]}" && return 0
  recognise "$1" && is_ignored "$recognised" && return 0
  if find_container "$1"; then
    is_ignored "${container_name[$found_container]}" && return 0
    read_label "$found_container" com.docker.compose.service && is_ignored "$json_value"
  else
    find_unit "$1" && { is_ignored "$found_unit" || is_ignored "${found_unit%.service}"; }
  fi
}

# is_main_process ID NAME: a pool's children often have their parent's command line. A program that has shown no title
# five minutes after it started is only named like this one.
is_main_process() {
  local pid=${1%:*}
  is_running "$1" || return 1
  recognise "$pid"
  [[ $recognised == "$2" && $recognised_role != helper ]] || return 1
  if [[ ${trait[$2.readyTitle]} && ! ${command_of[$pid]} =~ ${trait[$2.readyTitle]} ]] && is_older_than "$1" 30000; then return 1; fi
  recognise "${parent_of[$pid]}"
  [[ $recognised != "$2" ]]
}
