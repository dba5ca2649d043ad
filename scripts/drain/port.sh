# shellcheck shell=bash disable=SC2004,SC2034,SC2154
takes_requests["port"]=1

port_find() {
  local port=${option[$1.port]}
  looking_for "$1" "server on port $port"
  if [[ ! ${seen[$1]} ]] && is_served "$port"; then
    found "$1" "a server on port $port, with ${open_on[/proc/net $port]} open"
  fi
}

port_busy() {
  local port=${option[$1.port]}
  requests_open_on /proc/net "$port" && waiting_for "$1" "${open_on[/proc/net $port]} open on port $port"
}
