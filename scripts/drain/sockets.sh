# shellcheck shell=bash disable=SC2015,SC2034,SC2154
declare -A open_on listening_on counted_at

# A request is open in ESTABLISHED (01), and in CLOSE-WAIT (08), where its caller has left but the work goes on.
count_sockets() {
  local table rows row hex open=0 listening=0
  printf -v hex %04X "$1"
  for table in /proc/net/tcp /proc/net/tcp6; do
    [[ -e $table ]] && mapfile -t rows <"$table" || continue
    for row in "${rows[@]}"; do
      [[ $row == *":$hex "* && $row =~ ^\ *[0-9]+:\ [0-9A-F]+:$hex\ [0-9A-F:]+\ (0[18A]) ]] || continue
      if [[ ${BASH_REMATCH[1]} == 0A ]]; then listening=1; else open=$((open + 1)); fi
    done
  done
  open_on[$1]=$open listening_on[$1]=$listening
}

is_served() {
  count_sockets "$1"
  ((${listening_on[$1]} || ${open_on[$1]}))
}

# The kernel walks a large table to list sockets, so a poll lists them only when their number has changed.
recount_is_due() {
  read -r socket_total </proc/net/sockstat
  [[ ${counted_at[$1]} != "$socket_total" ]] && is_rested sockets
}

requests_open_on() {
  if recount_is_due "$1" || ((fresh)); then
    counted_at[$1]=$socket_total
    if ((fresh)); then count_sockets "$1"; else metered sockets count_sockets "$1"; fi
  fi
  why[step]="${open_on[$1]} open on port $1"
  ((${open_on[$1]:-0}))
}
