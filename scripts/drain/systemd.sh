# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: services.sh
follows_requests["systemd"]=1
declare -A systemd_has_answered

# A template stands for all of its instances. systemctl adds .service to a name, but not to a pattern.
systemd_find() {
  local step=$1 unit=${option[$1.unit]}
  looking_for "$step" "active unit $unit"
  has_systemd || return 0
  if [[ ! ${systemd_has_answered[$step]} || ! ${seen[step]} ]] || has_new_service; then
    [[ $unit != *@ && $unit != *@.service ]] || unit="${unit%.service}*"
    [[ $unit != *[*?[]* || $unit == *.service ]] || unit+=.service
    claim_units "$step" named "$unit" && systemd_has_answered[$step]=yes
  fi
}

systemd_busy() {
  if has_systemd && [[ ! ${systemd_has_answered[$1]} ]]; then
    waiting_for "$1" "systemd to answer${systemctl_output:+ ($systemctl_output)}"
    return 0
  fi
  units_are_busy "$1"
}

systemd_probe() {
  local unit
  for unit in ${units_of_step[$1]}; do
    [[ $unit == *.service ]] || finding fail systemd "$unit is not a service; list a step for each service in it"
  done
}
