# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: nginx.sh sockets.sh upstreams.sh sqsd.sh
# With nginx gone, a running sqsd spends the retries of waiting messages; a stopped one never deletes the messages of
# running jobs. So it is paused while they run, gets short turns to delete, and is stopped last.
takes_requests["beanstalkWorker"]=1
next_turn='' turns_left=2 last_turn=''

beanstalkWorker_find() {
  nginx_find
  find_sqsd
  if [[ ${option[$step.port]} ]]; then
    add_upstream "${option[$step.port]}"
  else
    find_upstreams
  fi
  # With no nginx, whatever else serves sqsd is still waited for.
  [[ ${seen[step]} || ! $sqsd ]] || add_upstream 80
}

beanstalkWorker_quiet() {
  if [[ ! $next_turn ]]; then
    read_sqsd_patience
    next_turn=$((now + patience / 3))
    pause_sqsd
  fi
  nginx_quiet
}

beanstalkWorker_busy() {
  if ((!in_last_call)) && { nginx_busy || upstreams_busy; }; then
    last_turn=
    # A finished job must be deleted before its message reappears. Each turn costs a waiting message two retries.
    if ((turns_left && now >= next_turn)); then
      next_turn=$((now + 300))
      answer_awaits_sqsd && give_sqsd_a_turn && next_turn=$((now + patience / 3)) turns_left=$((turns_left - 1))
    fi
    ((now < turn_ends)) || pause_sqsd
    return 0
  fi
  has_sqsd || return 1
  why[step]="sqsd to delete the messages of finished jobs"
  if [[ ! $last_turn ]]; then
    # An nginx that a supervisor brought back would be given new jobs.
    ((in_last_call)) || ! restart_may_come || return 0
    ((fresh)) || { must_look=1; return 0; }
    last_turn=1
    give_sqsd_a_turn
  fi
  ((now < turn_ends)) && return 0
  stop_sqsd
  return 1
}

## Seconds of deleting follow the last job, so only the end of a turn is worth quick polls.
beanstalkWorker_unchanged() { ((now >= turn_ends)) && [[ ! $last_turn ]]; }

beanstalkWorker_last_call() { has_sqsd; }

beanstalkWorker_close() {
  stop_sqsd
  [[ ! ${seen[step]} || ${option[$step.optional]} ]] || recall sqsd ||
    step_problem nothing-found "found nginx but no sqsd; on a web server use the nginx step"
}

beanstalkWorker_probe() {
  if [[ $sqsd ]]; then
    finding ok beanstalkWorker "found sqsd, pid ${sqsd%:*}"
  elif [[ ! ${option[$step.optional]} ]]; then
    finding fail beanstalkWorker "found no sqsd; on a web server use the nginx step"
  fi
  [[ ${seen[step]} ]] || return 0
  if upstream_is_served; then
    finding ok beanstalkWorker "found the application on $upstream"
  else
    finding warn beanstalkWorker "found no application, so a job whose caller has left is not waited for; set port"
  fi
}
