#!/bin/bash
# Notes each signal in $RECORD.signals. Exits once it has had one and $RECORD.finish exists.
signalled=
for signal in TERM QUIT INT HUP USR1 TSTP; do
  # shellcheck disable=SC2064
  trap "echo $signal >>\"\$RECORD.signals\"; signalled=yes" "$signal"
done
exec 7<> <(:)
echo $$ >>"$RECORD.pids"
until [[ $signalled && -e $RECORD.finish ]]; do
  read -r -t 0.05 -u 7
done
