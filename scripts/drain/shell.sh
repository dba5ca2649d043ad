# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# No `set -e`: one failed command must never end a drain. No `set -u`: bash 4.2 takes an empty array for unset.
set +o errexit +o nounset
LC_ALL=C
PATH=$PATH:/usr/bin:/bin

# The SSM agent may restart and take our output with it.
trap : PIPE

defined() { declare -F "$1" >/dev/null; }
