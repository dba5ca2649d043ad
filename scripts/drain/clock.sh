# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# `now` is in hundredths of a second since boot. `epoch` is in seconds, and follows `now` rather than the wall clock,
# so a clock that is stepped takes no time from the work.
now=0 epoch=0 clock_offset='' jittered=0 cpu_ns=0 exit_poll_ms=15
declare -A rested_at

# A read that times out, on a pipe that nobody writes to, waits without starting a process. Before bash 5.2 it can
# lose its alarm and block for good, so there we start `sleep`, and poll less often. POLL is in hundredths of a second.
# await_exit ID HUNDREDTHS: a long drain spends most of its CPU in this loop, so the loop calls no function.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502)); then
  readonly POLL=4
  exec 8<> <(:)
  sleep_seconds() { read -r -t "$1" -u 8 _; }
  await_exit() {
    local planned=$(($2 * 10 / exit_poll_ms)) program=/proc/${1%:*}/exe polls seconds before
    polls=$planned
    printf -v seconds 0.%03d "$exit_poll_ms"
    read_cpu_time
    before=$cpu_ns
    while ! read -r -t "$seconds" -u 8 && [[ -e $program ]] && ((--polls)); do :; done
    ((polls == 0)) || return 0
    read_cpu_time
    pace_exit_polls $(((cpu_ns - before) / planned))
  }
else
  readonly POLL=10
  sleep_seconds() { sleep "$1"; } >/dev/null 2>&1
  await_exit() {
    local polls=$(($2 / POLL))
    while sleep_for "$POLL" && has_program "$1" && ((--polls)); do :; done
  }
fi

read_cpu_time() { read -r cpu_ns _ 2>/dev/null </proc/self/schedstat; }

# pace_exit_polls NANOSECONDS_PER_POLL: waking costs several times more on some machines than on others, so polls are
# spaced to use about 1% of a core. A kernel that does not count CPU time leaves the pace as it is.
pace_exit_polls() {
  (($1 > 0)) || return 0
  exit_poll_ms=$(((exit_poll_ms + $1 / 10000 + 1) / 2))
  exit_poll_ms=$((exit_poll_ms < 5 ? 5 : exit_poll_ms > 25 ? 25 : exit_poll_ms))
}

# sleep_for HUNDREDTHS
sleep_for() {
  local seconds
  printf -v seconds '%d.%02d' $(($1 / 100)) $(($1 % 100))
  sleep_seconds "$seconds"
  return 0
}

read_clock() {
  read -r now _ </proc/uptime
  now=$((10#${now/./}))
  if [[ ! $clock_offset ]]; then
    printf -v epoch '%(%s)T' -1
    clock_offset=$((epoch * 100 - now))
  fi
  epoch=$(((now + clock_offset) / 100))
}

# Every command of one drain keeps the time of the first.
use_clock_offset() {
  clock_offset=$1
  read_clock
}

# Sets `jittered` to within a quarter of $1. Clones of one image that start together can share a $RANDOM.
jitter() {
  local uuid
  read -r uuid </proc/sys/kernel/random/uuid
  jittered=$(($1 * 3 / 4 + 16#${uuid:0:7} % ($1 / 2 + 1)))
}

sleep_about() {
  jitter "$1"
  sleep_for "$jittered"
}

# metered NAME FACTOR LONGEST_REST COMMAND...: a costly check rests for FACTOR times the CPU that it used, once it has
# spent five seconds' worth.
metered() {
  local used rested=${rested_at[$1]:-0}
  read_stat $$
  used=$((process_stat[11] + process_stat[12] + process_stat[13] + process_stat[14]))
  "${@:4}"
  read_stat $$
  used=$((process_stat[11] + process_stat[12] + process_stat[13] + process_stat[14] - used))
  ((rested > now - 500)) || rested=$((now - 500))
  rested=$((rested + $2 * used))
  rested_at[$1]=$((rested < now + $3 ? rested : now + $3))
}

is_rested() { ((now >= ${rested_at[$1]:-0})); }
