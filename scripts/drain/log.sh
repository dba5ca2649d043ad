# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# SSM keeps only the first 24,000 characters. Progress stops early, which leaves room for how the drain ended.
readonly PROGRESS_LIMIT=14000 REPORT_LIMIT=20000 OUTPUT_LIMIT=24000
printed=0

# print_within LIMIT TEXT [WIDTH]
print_within() {
  local line=${2:0:${3:-500}}
  ((printed < $1)) || return 0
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

# A process that runs beside the script cannot know how much has been printed, so it gets a small share.
limit_own_progress() { printed=$((PROGRESS_LIMIT - 1000)); }

# finish OUTCOME [DETAIL]
finish() {
  clean_up
  print_within "$OUTPUT_LIMIT" "outcome: $1${2:+: $2}" 1500
  exit "${EXIT_CODES[$1]}"
}
