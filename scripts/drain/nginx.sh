# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: processes.sh
takes_requests["nginx"]=1

nginx_find() {
  local file=${option[$step.pidFile]} pid
  sought[step]="nginx master process${file:+ named by $file}"
  if [[ $file ]]; then
    read_pid_file "$file" && read_title "$pid" && [[ $title == 'nginx: master process'* ]] && track "$pid"
  else
    find_titled 'nginx: master process*'
    for pid in "${pids[@]}"; do
      track "$pid"
    done
  fi
}

# QUIT closes the listeners and lets open requests finish. There is no last call: TERM would only cut them off.
nginx_quiet() { stop_new_processes QUIT; }

nginx_busy() { processes_busy; }

nginx_unchanged() { processes_unchanged; }
