# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# These are the local ports and Unix sockets that nginx passes requests to. A job whose caller has left shows only there.
declare -A upstreams nginx_files_read
served_upstream='' upstreams_are_known=''

readonly UPSTREAM='(_pass|server)\s+([a-z]+://)?((localhost|127[0-9.]+|0\.0\.0\.0|\[::1]):([0-9]+)|unix:(/[^:; ]+))(.*)'

# A later command may find nginx gone.
add_upstream() {
  [[ ${upstreams[$1]} ]] || append upstreams "$1"
  upstreams[$1]=1
}

# `nginx -T` would resolve the includes, but it also gives nginx's temporary folders to the user that it runs as.
find_upstreams() {
  local master line file prefix
  [[ ! $upstreams_are_known ]] || return 0
  recall_all upstreams
  for line in "${recalled_lines[@]}"; do upstreams[$line]=1; done
  for master in ${running_programs[nginx]}; do
    is_running "$master" || continue
    upstreams_are_known=yes line=$(run_program_of "${master%:*}" -V) file=conf/nginx.conf prefix=/usr/local/nginx
    [[ $line =~ --prefix=([^ ]+) ]] && prefix=${BASH_REMATCH[1]}
    [[ $line =~ --conf-path=([^ ]+) ]] && file=${BASH_REMATCH[1]}
    [[ ${command_of[${master%:*}]} =~ \ -p\ ([^ ]+) ]] && prefix=${BASH_REMATCH[1]}
    [[ ${command_of[${master%:*}]} =~ \ -c\ ([^ ]+) ]] && file=${BASH_REMATCH[1]}
    [[ $file == /* ]] || file=$prefix/$file
    read_nginx_file "$file" "${file%/*}"
  done
}

# read_nginx_file FILE CONFIGURATION_FOLDER
read_nginx_file() {
  local lines line pattern included
  [[ -f $1 && ! ${nginx_files_read[$1]} ]] || return 0
  nginx_files_read[$1]=1
  mapfile -t lines <"$1"
  for line in "${lines[@]}"; do
    line=${line%%#*}
    if [[ $line == *include* && $line =~ (^|[\;{[:space:]])include[[:space:]]+[\"\']?([^\;\"\'[:space:]]+) ]]; then
      pattern=${BASH_REMATCH[2]}
      [[ $pattern == /* ]] || pattern=$2/$pattern
      for included in $pattern; do
        read_nginx_file "$included" "$2"
      done
    fi
    while [[ ($line == *_pass* || $line == *server*) && $line =~ $UPSTREAM ]]; do
      line=${BASH_REMATCH[7]}
      add_upstream "${BASH_REMATCH[5]}${BASH_REMATCH[6]}"
    done
  done
}

upstreams_are_busy() {
  local upstream
  for upstream in "${!upstreams[@]}"; do
    requests_open_on /proc/net "$upstream" || continue
    [[ $upstream == /* ]] || upstream="port $upstream"
    waiting_for "$1" "${open_on[/proc/net ${upstream#port }]} open on $upstream"
    return 0
  done
  return 1
}

# Sets served_upstream.
find_served_upstream() {
  for served_upstream in "${!upstreams[@]}"; do
    is_served "$served_upstream" && return 0
  done
  return 1
}
