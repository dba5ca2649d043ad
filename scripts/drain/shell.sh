# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Each part of this script declares the variables that it owns at its top. A function gives its result by setting one
# of them, since a subshell would cost a process.
# There is no `set -e`, because one failed command must never end a drain. There is no `set -u`, because bash 4.2 takes
# an empty array for unset. There are no here-documents, because bash 4 needs free disk space for them.
set +o errexit +o nounset
LC_ALL=C
PATH=$PATH:/usr/bin:/bin:/usr/sbin:/sbin

# The SSM agent may restart and take our output with it.
trap : PIPE

is_defined() { declare -F "$1" >/dev/null; }

# call_if_defined FUNCTION [ARGUMENT]...
call_if_defined() {
  if is_defined "$1"; then "$@"; fi
}
