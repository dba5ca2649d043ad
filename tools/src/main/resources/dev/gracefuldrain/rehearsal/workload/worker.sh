#!/usr/bin/env bash
# A worker in the manner of Celery: each job is a child with the parent's command line. One SAFE_SIGNAL lets the jobs
# finish; a second, or any other signal, kills them. With SERVER it runs that script, and takes no jobs of its own.
# With SAFE_SIGNAL=NONE it exits by itself after its first job.
# It is read from stdin and set up through variables, so that its command line can be anything.
set -u
shopt -s nullglob
stopping=''

pause() { read -r -t 0.02 -u "$silence" _; }

run_job() {
  local id=$1 millis end
  read -r millis <"$FOLDER/running/$id"
  end=$((${EPOCHREALTIME//[!0-9]/} + millis * 1000))
  echo "started ${EPOCHREALTIME//[!0-9]/} $BASHPID" >>"$JOBS/$id.log"
  until [[ -e $JOBS/$id.finish ]] || ((${EPOCHREALTIME//[!0-9]/} >= end)); do pause; done
  echo "finished ${EPOCHREALTIME//[!0-9]/} $BASHPID" >>"$JOBS/$id.log"
  rm "$FOLDER/running/$id"
}

on_signal() {
  echo "Got $1 signal"
  if [[ $1 != "$SAFE_SIGNAL" || $stopping ]]; then
    ((${#children[@]} == 0)) || kill -KILL "${!children[@]}" 2>/dev/null
    exit 1
  fi
  stopping=yes
  [[ -z ${SERVER-} ]] || kill -TERM "${!children[@]}"
}

forget_ended() {
  local child
  for child in "${!children[@]}"; do
    kill -0 "$child" 2>/dev/null || unset "children[$child]"
  done
}

main() {
  local signal job
  children=()
  [[ -p $FOLDER/silence ]] || mkfifo "$FOLDER/silence"
  exec {silence}<>"$FOLDER/silence"
  for signal in $SIGNALS; do
    # shellcheck disable=SC2064 # Each trap names its own signal.
    trap "on_signal $signal" "$signal"
  done
  [[ -z ${PID_FILE-} ]] || echo "$$" >"$PID_FILE"

  if [[ ${SERVER-} ]]; then
    bash "$SERVER" &
    children[$!]=1
  else
    echo ready
  fi

  until [[ $stopping ]] && ((${#children[@]} == 0)); do
    for job in "$FOLDER"/intake/*; do
      if [[ -z $stopping ]] && mv "$job" "$FOLDER/running/"; then
        run_job "${job##*/}" &
        children[$!]=1
        [[ $SAFE_SIGNAL != NONE ]] || stopping=yes
      fi
    done
    pause
    forget_ended
  done
}

main
