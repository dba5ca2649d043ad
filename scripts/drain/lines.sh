# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# A user's line runs in a process group of its own, with a time limit, and never gets our output: SSM would hold the
# command open for any child that it left behind. split keeps only the last part of what it prints, as /run is small.
declare -A line_id line_ended_at

# start_line NAME SECONDS LINE
start_line() {
  local id=0:0
  true >"$STATE/$1.status" 2>"$STATE/$1.out"
  (
    # The agent may point these at its own credentials, where the instance's role is wanted.
    unset AWS_SHARED_CREDENTIALS_FILE AWS_PROFILE
    export HOME=${HOME:-/root} AWS_REGION=$AWS_SSM_REGION_NAME AWS_DEFAULT_REGION=$AWS_SSM_REGION_NAME
    # In no command line, or `pkill -f` and `pgrep -f` would find the line itself.
    export DRAIN_LINE=" $3"
    # shellcheck disable=SC2016
    exec timeout --signal=KILL $(($2 > 0 ? $2 : 1)) "$BASH" -c '
      { "$BASH" -c "eval \"\$DRAIN_LINE\""; echo $? >"$1.status"; } 2>&1 | OUT=$1.out SHELL=$BASH split -b 1M --filter="cat >\"\$OUT\""
    ' line "$STATE/$1"
  ) </dev/null >/dev/null 2>&1 &
  disown $! 2>/dev/null
  identify $!
  line_id[$1]=$id line_ended_at[$1]=''
  remember "$1.id" "$id"
}

# Starts a line unless an earlier command has, in which case that run is followed.
start_line_once() {
  [[ ! ${line_id[$1]} ]] || return 0
  if recall "$1.id"; then line_id[$1]=$recalled; else start_line "$@"; fi
}

# Once the line has ended, fails and sets `line_status`, which is empty if it was killed.
line_is_running() {
  if is_running "${line_id[$1]}"; then
    # With its status written, either its output is about to end, or a child that it left holds that open.
    [[ -s $STATE/$1.status ]] && ((now >= ${line_ended_at[$1]:=$((now + 20))})) || return 0
  fi
  recall "$1.status"
  line_status=$recalled
  return 1
}

kill_line() {
  [[ ${line_id[$1]} ]] && line_is_running "$1" && kill -s KILL -- "-${line_id[$1]%:*}" 2>/dev/null
}

# show_output log|report NAME
show_output() {
  local line
  [[ -s $STATE/$2.out ]] || return 0
  while IFS= read -r line || [[ $line ]]; do
    "$1" "  | $line"
  done < <(tail -c 1000 "$STATE/$2.out" | tail -n 8)
}
