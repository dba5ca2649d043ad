# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# supervisord and runit can stop and start one program, and leave the others running.
supervisord_reply=''

# ask_supervisord ID SOCKET METHOD [PROGRAM]: its own client would load plugins, as root, from a user's configuration.
ask_supervisord() {
  local parameters=${4:+<param><value><string>$4</string></value></param><param><value><boolean>0</boolean></value></param>}
  supervisord_reply=$(curl --disable --silent --fail --noproxy '*' --max-time 10 --unix-socket "/proc/${1%:*}/root$2" \
    --header 'Content-Type: text/xml' http://supervisord/RPC2 \
    --data "<methodCall><methodName>supervisor.$3</methodName><params>$parameters</params></methodCall>")
}

# A suspended supervisord cannot answer, so each of its programs is noted beforehand: PID SOCKET GROUP:NAME.
declare -A programs_of

list_programs_of() {
  local id=${id_of[$1]} socket rest program
  [[ ! ${programs_of[$id]} ]] || return 0
  if read_stat "$1" && [[ ${process_stat[STATE]} == T ]]; then
    IFS= read -r -d '' rest 2>/dev/null <"$quiet_state/$id.programs"
    programs_of[$id]=$rest
    return
  fi
  programs_of[$id]=$'\n'
  find_listeners "$id"
  for socket in $listeners; do
    # It binds to a name that ends in its pid, and then renames that.
    [[ $socket =~ ^(/.*)\.[0-9]+$ ]] || continue
    socket=${BASH_REMATCH[1]/#\/var\/run//run}
    ask_supervisord "$id" "$socket" getAllProcessInfo || continue
    rest=${supervisord_reply//$'\n'/}
    while [[ $rest == *'</struct>'* ]]; do
      program=${rest%%'</struct>'*} rest=${rest#*'</struct>'}
      [[ $program =~ \>name\</name\>\<value\>\<string\>([^\<]+).*\>group\</name\>\<value\>\<string\>([^\<]+).*\>pid\</name\>\<value\>\<int\>([0-9]+) ]] &&
        programs_of[$id]+="${BASH_REMATCH[3]} $socket ${BASH_REMATCH[2]}:${BASH_REMATCH[1]}"$'\n'
    done
  done
  printf %s "${programs_of[$id]}" 2>/dev/null >"$quiet_state/$id.programs"
}

# find_way_under_supervisord PID CHILD_PID: in a container it knows the child by another pid.
find_way_under_supervisord() {
  local own=$2
  list_programs_of "$1"
  if read_status "$2" NSpid; then own=${status_value##*[[:space:]]}; fi
  if [[ ! ${programs_of[${id_of[$1]}]} =~ $'\n'$own\ ([^\ ]+)\ ([^$'\n']+) ]]; then
    refusal="its supervisord does not answer on a Unix socket without a password"
    return 1
  fi
  way_back=(restart_supervisord "${id_of[$2]}" "${id_of[$1]}" "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}")
}

find_way_under_runit() { [[ -p /proc/$1/cwd/supervise/control ]] && way_back=(restart_runit "${id_of[$2]}" "${id_of[$1]}"); }

# tell_runit ID LETTERS: the pipe is opened for reading too, which never blocks.
tell_runit() { printf %s "$2" 2>/dev/null 1<>"/proc/${1%:*}/cwd/supervise/control"; }
