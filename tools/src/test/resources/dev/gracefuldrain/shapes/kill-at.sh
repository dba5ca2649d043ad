# shellcheck shell=bash
# As BASH_ENV, this kills a script's process group just before the KILL_AT-th command that could change something.
changes_left=$KILL_AT
unset BASH_ENV KILL_AT

count_change() {
  case $BASH_COMMAND in
    *journal* | 'kill '* | *systemctl* | *systemd-run* | 'setsid '* | 'mkdir '* | 'rm '* | 'mv '* | *curl*)
      ((--changes_left)) || kill -KILL -- "-$$" ;;
  esac
  return 0
}

set -o functrace
trap count_change DEBUG
