# shellcheck shell=bash
# Plays one step of Beanstalk's deploy in place.
set -e
shopt -s nullglob
cd /etc/systemd/system

platform() {
  [[ ! -e $2.service ]] || systemctl "$1" "$2"
}

containers() {
  export DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client
  [[ ! -e docker.service ]] || docker ps --all --quiet | xargs --no-run-if-empty docker "$1"
}

case $1 in
adopt)
  printf '[Unit]\nDescription=aws-eb\n' >aws-eb.target
  for unit in *.service; do
    case $unit in
    docker.service) ;;
    nginx.service | sqsd.service) printf '\n[Unit]\nPartOf=aws-eb.target\n' >>"$unit" ;;
    *) printf %s "$2" >>"$unit" && systemctl --quiet --no-reload enable -- "$unit" ;;
    esac
  done
  systemctl daemon-reload
  systemctl start aws-eb.target eb-app.target
  ;;
hooks)
  cd "$2"
  # The engine sorts the names by their bytes, and a hook that fails ends the deploy.
  LC_ALL=C
  for hook in ".platform/hooks/$3"/*; do
    # The folder may be on a file system that runs no programs.
    if [[ -x $hook ]]; then "$hook"; else bash -p "$hook"; fi
  done
  ;;
stop-sqsd)
  platform stop sqsd
  ;;
stop)
  platform stop nginx
  if [[ -e eb-app.target ]]; then
    read -ra units <<<"$(systemctl show --value --property=ConsistsOf eb-app.target)"
    # This returns at once, while the units are still stopping.
    systemctl stop eb-app.target
    for unit in "${units[@]}"; do
      systemctl --quiet --no-reload disable -- "$unit"
      systemctl daemon-reload
      systemctl reset-failed
      until [[ $(systemctl show --value --property=ActiveState -- "$unit") =~ ^(inactive|failed)$ ]]; do sleep 0.1; done
    done
  fi
  containers stop
  ;;
start)
  rm -rf web.service.d
  mapfile -t units < <(grep -lx PartOf=eb-app.target -- *.service /dev/null)
  if ((${#units[@]})); then
    # The engine writes each unit again, with the same text.
    touch -- "${units[@]}"
    systemctl --quiet enable -- "${units[@]}"
    systemctl start -- eb-app.target "${units[@]}"
  fi
  containers start
  platform start nginx
  platform start sqsd
  ;;
esac
