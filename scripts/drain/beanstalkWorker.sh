# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: nginx.sh sockets.sh
takes_requests["beanstalkWorker"]=1

beanstalkWorker_find() { nginx_find; }

beanstalkWorker_quiet() { nginx_quiet; }

beanstalkWorker_busy() {
  nginx_busy || { [[ ${option[$step.port]} ]] && requests_open_on "${option[$step.port]}"; }
}
