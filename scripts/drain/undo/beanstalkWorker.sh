# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: upstreams.sh sqsd.sh
# Beanstalk stops sqsd before a deploy's hooks run. The jobs that it had begun go on in the application, and are waited for.

beanstalkWorker_find() {
  looking_for "$1" "application behind sqsd"
  ! find_sqsd || return 0
  if [[ ${option[$1.port]} ]]; then add_upstream "${option[$1.port]}"; else find_upstreams; fi
}

beanstalkWorker_busy() { upstreams_are_busy "$1"; }

# The auto step knows a worker environment only by an sqsd that runs.
add_step_for_stopped_sqsd() {
  if has_step auto && ! has_step beanstalkWorker && ! is_ignored sqsd && [[ -e $SQSD_SETTINGS ]]; then
    add_step beanstalkWorker optional=yes
  fi
}
