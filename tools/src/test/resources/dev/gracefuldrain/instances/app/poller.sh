#!/usr/bin/env bash
# A poller in the shell. bash runs the trap once the job's program has ended.
stopping=
trap 'stopping=1' TERM
while [[ -z $stopping ]]; do
  name=$(find queue -type f -printf '%f\n' | sort | head -n 1)
  if [[ -n $name ]] && rm "queue/$name"; then python3 -S program.py task "$name"; else sleep 1; fi
done
