# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# The kernel's table of sockets may have tens of thousands of rows, so coreutils filter it and bash sees only a few.
# NET is a folder such as /proc/net, or that of a process in a container.
declare -A open_on listening_on counted_at listeners_of
socket_rows=() socket_total='' listening_rows='' listed_for='' listeners=''

readonly BY_PORT=1 BY_REMOTE_PORT=3 BY_STATE=4

# select_sockets NET COLUMN KEY...: the keys are in hex, in order.
# Sets socket_rows, each PORT,STATE,UNSENT,UNREAD,RETRIES,INODE. The first five have the widths 4, 2, 8, 8 and 8.
select_sockets() {
  # shellcheck disable=SC2207
  socket_rows=($(
    export LC_ALL=C
    cut -d: -f3- "$1/tcp" "$1/tcp6" 2>/dev/null | tr -s ': ' , | sort -S 64M -s -t, -k "$2,$2" |
      join -t, -1 "$2" -o 1.1,1.4,1.5,1.6,1.9,1.12 - <(printf '%s\n' "${@:3}") 2>/dev/null
  ))
}

# count_sockets NET PORT_OR_PATH: a request is open in ESTABLISHED (01), and in CLOSE-WAIT (08), where its caller has
# left but the work goes on. A Unix socket lists the connections that it has queued (02) or accepted (03) under its path.
count_sockets() {
  local row hex open=0 listening=0
  if [[ $2 == /* ]]; then
    while read -r row; do
      [[ /${row#* /} == "$2" || /${row#* /} -ef $2 ]] || continue
      if [[ $row == *' 0001 0'[23]' '* ]]; then open=$((open + 1)); else listening=1; fi
    done < <(cut -s -d/ -f1- "$1/unix" 2>/dev/null)
  else
    printf -v hex %04X "$2"
    select_sockets "$1" "$BY_PORT" "$hex"
    for row in "${socket_rows[@]}"; do
      case ${row:5:2} in
        0A) listening=1 ;;
        01 | 08) open=$((open + 1)) ;;
      esac
    done
  fi
  open_on[$1 $2]=$open listening_on[$1 $2]=$listening
}

is_served() {
  count_sockets /proc/net "$1"
  ((${listening_on[/proc/net $1]} || ${open_on[/proc/net $1]}))
}

# Sockets are counted again when their total has changed, or with a scan, since one may have replaced another.
count_is_current() {
  local sockets='' tcp=''
  { read -r sockets && read -r tcp; } 2>/dev/null <"$1/sockstat"
  socket_total="$sockets ${tcp%% orphan*}"
  [[ ${counted_at[$1 $2]} == "$socket_total" ]] || { [[ ${counted_at[$1 $2]} ]] && ! is_rested sockets; }
}

# requests_open_on NET PORT_OR_PATH
requests_open_on() {
  if ! count_is_current "$@" || [[ $table_is_fresh ]]; then
    counted_at[$1 $2]=$socket_total
    metered sockets 10 50 count_sockets "$@"
  fi
  ((${open_on[$1 $2]})) && watch count_is_current "$@"
}

# Sets `listeners` to the ports and paths that a process, or any under it, listens on.
find_listeners() {
  local pid=${1%:*} net=/proc/${1%:*}/net folders links row
  listeners=${listeners_of[$1]}
  [[ ! $listeners ]] || return 0
  list_descendants "$pid"
  folders=("$pid")
  [[ ${trait[${program_of[$1]}.ownListeners]} ]] || folders+=("${descendants[@]}")
  folders=("${folders[@]/#//proc/}")
  links=$(ls -l "${folders[@]/%//fd}" 2>/dev/null)
  [[ $links == *socket:* ]] || return 1
  list_listening_sockets "$net"
  for row in $listening_rows; do
    [[ $links != *"socket:[${row%%,*}]"* || " $listeners" == *" ${row#*,} "* ]] || listeners+="${row#*,} "
  done
  listeners_of[$1]=$listeners
  [[ $listeners ]]
}

# Sets listening_rows, each INODE,PORT_OR_PATH. One listing serves a whole scan.
list_listening_sockets() {
  local row flags inode path
  [[ ${listed_for% *} != "$look_count" || ! ${1%/net}/ns/net -ef ${listed_for#* }/ns/net ]] || return 0
  listed_for="$look_count ${1%/net}" listening_rows=''
  select_sockets "$1" "$BY_STATE" 0A
  for row in "${socket_rows[@]}"; do
    listening_rows+="${row##*,},$((16#${row:0:4})) "
  done
  while read -r _ _ _ flags _ _ inode path; do
    [[ $flags != 00010000 || $path != /* || $path == *[\ *?[]* ]] || listening_rows+="$inode,$path "
  done < <(cut -s -d/ -f1- "$1/unix" 2>/dev/null)
}

is_listening() { find_listeners "$1"; }

has_open_request() {
  local listener
  find_listeners "$1" || return 1
  for listener in $listeners; do
    requests_open_on "/proc/${1%:*}/net" "$listener" && return 0
  done
  return 1
}
