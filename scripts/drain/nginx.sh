# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: pidfiles.sh
takes_requests["nginx"]=1 knows_its_program["nginx"]=1

nginx_find() {
  local file=${option[$1.pidFile]}
  looking_for "$1" "nginx master process${file:+ named by $file}"
  if [[ ! $file ]]; then
    claim_program "$1" nginx
  elif read_pid_file "$file" && recognise "$pid_in_file" && [[ $recognised == nginx ]]; then
    claim "$1" "$pid_in_file"
  fi
}
