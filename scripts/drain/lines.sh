# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A user's line runs in a process group of its own, with a time limit, and never gets our output: SSM would hold the
# command open for any child that it left behind. split keeps only the last part of what it prints, as /run is small.
declare -A line_id line_ends_by
line_status=''

# This runs as `bash -c`, with the line's files in $1, and then the words that change its user. The line itself is in no
# command line, or `pkill -f` and `pgrep -f` would find it.
# shellcheck disable=SC2016
readonly LINE_RUNNER='
  { "${@:2}" "$BASH" -c "export HOME=\${HOME:-~}; eval \"\$DRAIN_LINE\""; echo $? >"$1.status"; } 2>&1 |
    OUT=$1.out SHELL=$BASH split -b 1M --filter="cat >\"\$OUT\""'

# start_line NAME SECONDS LINE [USER]
start_line() {
  { true >"$state/$1.status" 2>"$state/$1.out"; } 2>/dev/null
  (
    # The agent may point these at its own credentials, where the instance's role is wanted.
    unset AWS_SHARED_CREDENTIALS_FILE AWS_PROFILE
    [[ ! $AWS_SSM_REGION_NAME ]] || export AWS_REGION=$AWS_SSM_REGION_NAME AWS_DEFAULT_REGION=$AWS_SSM_REGION_NAME
    export DRAIN_LINE=" $3"
    as_user=()
    if [[ $4 ]]; then
      groups=$(id -G -- "$4")
      as_user=(env -u HOME USER="$4" LOGNAME="$4" chroot --userspec="$4:${groups%% *}" --groups="${groups// /,}" /)
    fi
    exec timeout --signal=KILL $(($2 > 0 ? $2 : 1)) "$BASH" -c "$LINE_RUNNER" line "$state/$1" "${as_user[@]}"
  ) </dev/null >/dev/null 2>&1 &
  disown $! 2>/dev/null
  identify $!
  line_id[$1]=${process_id:-0:0} line_ends_by[$1]=''
  remember "$1.id" "${line_id[$1]}"
}

# Starts a line unless an earlier command has, in which case that run is followed.
start_line_once() {
  [[ ! ${line_id[$1]} ]] || return 0
  if recall "$1.id"; then line_id[$1]=$recalled; else start_line "$@"; fi
}

# Once the line has ended, fails and sets line_status, which is empty if it was killed.
line_is_running() {
  if is_running "${line_id[$1]}"; then
    line_has_no_status "$1" && return 0
    # With its status written, either its output is about to end, or a child that it left holds that open.
    ((now < ${line_ends_by[$1]:=$((now + 20))})) && return 0
  fi
  recall "$1.status"
  line_status=$recalled
  return 1
}

line_has_no_status() { [[ ! -s $state/$1.status ]]; }

kill_line() { [[ ${line_id[$1]} ]] && line_is_running "$1" && kill -s KILL -- "-${line_id[$1]%:*}" 2>/dev/null; }

serve_lines() {
  local name seconds=''
  ((${#is_restarter[@]})) || return 0
  for name in "${!line_id[@]}"; do
    if line_has_no_status "$name" && is_running "${line_id[$name]}"; then
      seconds=$(((now - ${line_id[$name]#*:}) / 100))
      ((seconds > 15)) || request_look_soon
    fi
  done
  serve_users_lines "$seconds"
}

# show_output log|report NAME
show_output() {
  local line
  [[ -s $state/$2.out ]] || return 0
  while IFS= read -r line || [[ $line ]]; do
    "$1" "  | $line"
  done < <(tail -c 1000 "$state/$2.out" | tail -n 8)
}
