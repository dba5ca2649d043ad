# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# A read that times out, on a pipe that nobody writes to, waits without starting a process. Before bash 5.2 it can
# lose its alarm and block for good, so there we start `sleep`, and poll less often. POLL is in hundredths of a second.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502)); then
  readonly POLL=3
  exec 8<> <(:)
  sleep_for() { read -r -t "$1" -u 8 _; }
else
  readonly POLL=10
  sleep_for() { sleep "$1"; } >/dev/null 2>&1
fi

# nap HUNDREDTHS
nap() {
  local seconds
  printf -v seconds '%d.%02d' $(($1 / 100)) $(($1 % 100))
  sleep_for "$seconds"
  return 0
}

# Sets `now`, in hundredths of a second since boot, and `epoch`, in seconds.
read_clock() {
  read -r now _ </proc/uptime
  now=$((10#${now/./}))
  printf -v epoch '%(%s)T' -1
}

# Sets `jittered` to within a quarter of $1. Clones of one image that start together can share a $RANDOM.
jitter() {
  local uuid
  read -r uuid </proc/sys/kernel/random/uuid
  jittered=$(($1 * 3 / 4 + 16#${uuid:0:7} % ($1 / 2 + 1)))
}

declare -A rested_at

# metered NAME COMMAND...: a costly check rests for 250 times the CPU that it used, after a burst of five seconds' worth.
metered() {
  local meter=$1 before rested=${rested_at[$1]:-0}
  shift
  read_stat $$
  before=$((stat[11] + stat[12] + stat[13] + stat[14]))
  "$@"
  read_stat $$
  ((rested > now - 500)) || rested=$((now - 500))
  rested=$((rested + 250 * (stat[11] + stat[12] + stat[13] + stat[14] - before)))
  rested_at[$meter]=$((rested < now + 3000 ? rested : now + 3000))
}

is_rested() { ((now >= ${rested_at[$1]:-0})); }
