# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: processes.sh sockets.sh
# The local ports and Unix sockets that nginx passes requests to. A job whose caller has left shows only there.
declare -A upstreams

# A later command may find nginx gone.
add_upstream() {
  [[ ${upstreams[$1]} ]] || [[ $mode == probe ]] || append upstreams "$1"
  upstreams[$1]=1
}

find_upstreams() {
  local master line flags
  local pattern='(_pass|server)\s+([a-z]+://)?((localhost|127[0-9.]+|0\.0\.0\.0|\[::1]):([0-9]+)|unix:(/[^:; ]+))(.*)'
  [[ ! $upstreams_read ]] || return 0
  recall_all upstreams
  for line in "${recalled_lines[@]}"; do upstreams[$line]=1; done
  for master in ${pending[step]}; do
    upstreams_read=1 flags=()
    read_title "$master"
    [[ $title =~ \ -c\ ([^ ]+) ]] && flags+=(-c "${BASH_REMATCH[1]}")
    [[ $title =~ \ -p\ ([^ ]+) ]] && flags+=(-p "${BASH_REMATCH[1]}")
    while read -r line; do
      line=${line%%#*}
      while [[ $line =~ $pattern ]]; do
        line=${BASH_REMATCH[7]}
        add_upstream "${BASH_REMATCH[5]}${BASH_REMATCH[6]}"
      done
    done < <(timeout --signal=KILL 5 "/proc/${master%:*}/exe" -T "${flags[@]}" 2>/dev/null)
  done
}

upstreams_busy() {
  for upstream in "${!upstreams[@]}"; do
    if [[ $upstream == /* ]]; then unix_requests_open; else requests_open_on "$upstream"; fi && return 0
  done
  return 1
}

# Connections that a server has queued (02) or accepted (03) are listed under its path until it closes them.
unix_requests_open() {
  local rows row
  why[step]="a request on $upstream"
  ((fresh)) || { [[ ${upstreams[$upstream]} == busy ]]; return; }
  upstreams[$upstream]=idle
  mapfile -t rows </proc/net/unix
  for row in "${rows[@]}"; do
    [[ $row == *' 0001 0'[23]' '*' /'* && /${row#* /} -ef $upstream ]] && upstreams[$upstream]=busy && return 0
  done
  return 1
}

upstream_is_served() {
  for upstream in "${!upstreams[@]}"; do
    if [[ $upstream == /* ]]; then [[ -S $upstream ]]; else is_served "$upstream"; fi && return 0
  done
  return 1
}
