# shellcheck shell=bash disable=SC2004,SC2034,SC2154
declare -A pid_file_writer
pid_in_file=''

readonly SQSD_PID_FILE=/var/run/aws-sqsd/default.pid

# Sets pid_in_file, and fails if the file names no process that could have written it. Once its process has exited, a file
# is followed only if it has been written again, since the pid may pass to a stranger.
read_pid_file() {
  local number='' written writer name
  [[ -f $1 ]] && read -r number _ 2>/dev/null <"$1"
  number=${number%$'\r'} pid_in_file=''
  [[ $number =~ ^[1-9][0-9]{0,8}$ ]] || return 1
  writer=${pid_file_writer[$1 $number]}
  if [[ $writer ]] && is_running "$writer"; then
    pid_in_file=${writer%:*}
    return 0
  fi
  written=$(stat --dereference --format=%Y -- "$1") || return 1
  name=${1//\//%} && name=${name: -200}.$number.$written
  if recall_mark "$name"; then
    writer=$recalled
  elif [[ ! ${marks[$name]} ]]; then
    find_writer "$1" "$number" $((written * 100 - clock_offset)) || return 1
    writer=${id_of[$pid_in_file]}
    mark "$name" "$writer"
  fi
  pid_file_writer[$1 $number]=$writer pid_in_file=${writer%:*}
  is_running "$writer"
}

# find_writer FILE NUMBER WRITTEN_AT: a process in a container writes the pid that it has there, which on the host is a
# stranger's. It is taken for the writer if it started shortly before the file was written, and not long before the
# host's process. A host's process that started well after the file was written has only reused the pid.
find_writer() {
  local pid id started host_started='' inside=() sharing=()
  if [[ ${id_of[$2]} ]] && is_running "${id_of[$2]}" && ((${id_of[$2]#*:} <= $3 + 6000)); then host_started=${id_of[$2]#*:}; fi
  for pid in "${!id_of[@]}"; do
    [[ ! /proc/$pid/ns/pid -ef /proc/$$/ns/pid ]] || continue
    id=${id_of[$pid]} started=${id_of[$pid]#*:}
    ((started <= $3 + 300 && started >= $3 - 12000)) || continue
    if [[ $host_started ]] && ((host_started <= $3 + 300 && started < host_started - 500)); then continue; fi
    if is_running "$id" && has_inner_pid "$pid" "$2"; then
      inside+=("$pid")
      [[ ! /proc/$pid/root$1 -ef $1 ]] || sharing+=("$pid")
    fi
  done
  ((${#sharing[@]} == 0)) || inside=("${sharing[@]}")
  case ${#inside[@]} in
    0) pid_in_file=${host_started:+$2} ;;
    1) pid_in_file=${inside[0]} ;;
    *) pid_in_file='' ;;
  esac
  [[ $pid_in_file ]]
}

has_inner_pid() { read_status "$1" NSpid && [[ $status_value == *$'\t'"$2" ]]; }
