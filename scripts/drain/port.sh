# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# requires: sockets.sh
takes_requests["port"]=1

port_find() {
  local port=${option[$step.port]}
  sought[step]="server on port $port"
  [[ ${seen[step]} ]] || ! is_served "$port" || found "a server on port $port, with ${open_on[$port]} open"
}

port_quiet() { :; }

port_busy() { requests_open_on "${option[$step.port]}"; }

port_unchanged() { ! recount_is_due "${option[$step.port]}"; }
