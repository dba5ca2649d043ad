# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: sockets.sh
# A server can put a whole reply in a socket, close it and exit. The kernel is then still sending it to a slow client.
unsent_bytes=0 replies_moved_at='' replies_counted_at=0

# A client that has taken nothing for this long has stalled for good.
readonly STALL_TIME=3000

# A closed socket with data left is in FIN-WAIT-1 (04), LAST-ACK (09) or CLOSING (0B). Its last byte is the FIN itself.
# One that has had to retransmit again and again has lost its client.
count_unsent_bytes() {
  local row total=0 sockets=''
  IFS= read -r -d '' sockets </proc/net/sockstat
  if [[ $sockets != *' orphan 0 '* ]]; then
    select_sockets /proc/net "$BY_STATE" 04 09 0B
    for row in "${socket_rows[@]}"; do
      ((16#${row:8:8} < 2 || 16#${row:26:8} > 4)) || total=$((total + 16#${row:8:8}))
    done
  fi
  ((total == unsent_bytes)) || replies_moved_at=$now
  unsent_bytes=$total
}

replies_are_unsent() {
  if ((unsent_bytes == 0 || now >= replies_counted_at + 25)); then
    replies_counted_at=$now
    count_unsent_bytes
  fi
  ((unsent_bytes > 0)) || return 1
  ((now < replies_moved_at + STALL_TIME)) && return 0
  log "Gave up on $unsent_bytes bytes of replies, whose clients have stopped reading"
  return 1
}
