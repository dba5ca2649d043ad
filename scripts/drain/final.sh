# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# A terminating instance never works again, so its drain spares nothing and keeps no journal. The script that quiets an
# instance in service has other answers to these.
readonly INSTANCE_STAYS=''

is_spared() { return 1; }

before_change() { return 0; }

# A resume checks for a drain before each change that it makes, so only one that has begun has to be waited for.
await_resume() {
  while recall "../$QUIET_FOLDER/changing" && is_running "$recalled" && ((epoch < deadline)); do
    sleep_for "$POLL"
    read_clock
  done
}
