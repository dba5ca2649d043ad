# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# SSM gives 137, 168, 169 and 194 meanings of its own.
declare -rA EXIT_CODES=(
  [drained]=0 [timed-out]=10 [step-failed]=11 [nothing-found]=12 [not-terminating]=13 [no-witness]=14 [skipped]=15
  [probe-passed]=0 [probe-failed]=16 [bad-parameters]=2
)

# SSM keeps only the first 24,000 characters. Progress stops early, which leaves room for how the drain ended.
readonly PROGRESS_LIMIT=14000 REPORT_LIMIT=21000
printed=0

print_within() {
  local limit=$1 line=${2:0:500}
  ((printed < limit)) || return 0
  printed=$((printed + ${#line} + 1))
  printf '%s\n' "${line//[[:cntrl:]]/ }"
}

print_timed() {
  local time
  printf -v time '%(%T)T' -1
  print_within "$1" "$time $2"
}

log() { print_timed "$PROGRESS_LIMIT" "$1"; }

report() { print_timed "$REPORT_LIMIT" "$1"; }

# finish OUTCOME [DETAIL]
finish() {
  clean_up
  print_within 24000 "outcome: $1${2:+: $2}"
  exit "${EXIT_CODES[$1]}"
}
