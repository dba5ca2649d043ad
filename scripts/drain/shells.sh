# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A shell's process says little about what it will do next, so these functions read its script.
declare -A scripts_read
shell_script=''

readonly TRAP=$'trap +(\'[^\']*\'|"(\\\\.|[^"\\])*"|[^ \'"]+)( +[A-Za-z0-9]+)* +'
readonly SPACE='[[:space:]]' COMMAND_END=$'[[:blank:]]*[;\n][;[:space:]]*' ONE_COMMAND=$'([^;&|\n]|>&)+(\\|\\| *(true|:))?'

# Sets shell_script, on one line after another and without comments. Bash keeps the file open on descriptor 255.
read_shell_script() {
  local pid=$1 key="${id_of[$1]} ${command_of[$1]}" file lines=() line
  if [[ ${scripts_read[$key]} ]]; then
    shell_script=${scripts_read[$key]}
    return
  fi
  shell_script=$'\n'
  if [[ ${command_of[$pid]} =~ ^[^\ ]+(\ -[^\ ]+)*\ -[a-z]*c\ (.*) ]]; then
    shell_script+=${BASH_REMATCH[2]}
    leave_out_arguments "$pid"
  elif [[ ${command_of[$pid]} =~ ^[^\ ]+(\ -[^\ ]+)*\ ([^\ ]+) ]]; then
    for file in fd/255 "cwd/${BASH_REMATCH[2]}" "root/${BASH_REMATCH[2]}" fd/10; do
      [[ -f /proc/$pid/$file ]] && mapfile -t -n 2000 lines <"/proc/$pid/$file" && break
    done 2>/dev/null
    for line in "${lines[@]}"; do
      [[ ${line%%#*} != *[![:space:]]* ]] || shell_script+=${line%% #*}$'\n'
    done
  fi
  scripts_read[$key]=$shell_script
}

# In `sh -c SCRIPT NAME ARGUMENT...`, only the first word after the options is script, unless it runs the others.
leave_out_arguments() {
  local word script=''
  {
    read -r -d '' _
    while [[ ! $script ]] && IFS= read -r -d '' word; do
      [[ $word == -* ]] || script=$word
    done
  } 2>/dev/null <"/proc/$1/cmdline"
  [[ ! $script || $shell_script != $'\n'"$script"* || $script == *eval* ]] || shell_script=$'\n'$script
}

# shell_traps PID SIGNAL CAUGHT_MASK: the mask misleads in two ways. With an EXIT trap, or in a `read -t`, bash catches
# every fatal signal, even ILL. And a shell catches INT while it waits for a program.
shell_traps() {
  mask_has "$3" "$2" || return 1
  if ! mask_has "$3" ILL && { [[ $2 != INT ]] || mask_has "$3" TERM; }; then return 0; fi
  find_signal_number "$2"
  read_shell_script "$1"
  [[ $shell_script =~ $TRAP((SIG)?($2|$signal_number)([^A-Za-z0-9]|$)|\"?\$) ]] && return 0
  # The trap may be in text that cannot be read. QUIT is caught only by a trap, and a shell with no child launches nothing.
  [[ $shell_script == $'\n' || $shell_script =~ (^|[\;[:space:]])(eval|source|\.)\  ]] || return 1
  mask_has "$3" QUIT || [[ ! ${children_of[$1]} ]]
}

# Succeeds if the script signals a program, and with no signal that the program may have asked for in place of TERM.
only_passes_term_on() {
  read_shell_script "$1"
  [[ $shell_script == *kill* && ! $shell_script =~ kill\ +-(s\ +)?(SIG)?(INT|QUIT|USR|HUP|WINCH|TSTP|[123]\ |1[02]) ]]
}

# Succeeds if the script has a loop that may never end, or ends by starting itself again. A `for` loop ends by itself.
has_loop() {
  read_shell_script "$1"
  [[ $shell_script =~ (^|[\;\&\({[:space:]])(while|until)$SPACE ||
    $shell_script =~ exec\ [^\;[:cntrl:]]*\$\{?(0|BASH_SOURCE)[^\;[:cntrl:]]*[\;[:space:]]*$ ]]
}

# Succeeds if only a signal can end the script's loop.
has_endless_loop() {
  read_shell_script "$1"
  [[ $shell_script =~ (while\ +(true|:|sleep\ [^\;]+|\[\ 1\ ])|until\ +false)$COMMAND_END && $shell_script != *break* ]]
}

# Succeeds if the loop counts, or reads a file. What it has not begun yet is then in no queue.
works_through_a_list() {
  read_shell_script "$1"
  [[ $shell_script =~ (while|until)\ [^\;]*(-(lt|le|gt|ge)\ |\(\() || ($shell_script == *while*read* && -f /proc/$1/fd/0) ]]
}

# rests_in_sleep PID SECONDS: the sleep ends a round of the only loop, so it is no part of a job.
rests_in_sleep() {
  read_shell_script "$1"
  [[ $shell_script =~ sleep\ +(\"?\$[^\;[:space:]]*|"$2")${COMMAND_END}(do|fi|else|continue|\}) &&
    ! $shell_script =~ (while|until)$SPACE.*${SPACE}do$SPACE.*(while|until)$SPACE.*done.*done ]]
}

# Succeeds if all that is left for the shell is to run one program again and again, perhaps with a pause between.
only_repeats_one_program() {
  read_shell_script "$1"
  [[ $shell_script =~ while\ +(true|:|sleep\ [0-9.]+)${COMMAND_END}do$SPACE+$ONE_COMMAND(${COMMAND_END}sleep\ [0-9.]+)?${COMMAND_END}done[\;[:space:]]*$ ]]
}
