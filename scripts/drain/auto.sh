# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: services.sh docker.sh
# This step drains what no other step has claimed. For sqsd and for containers it adds the steps that know them.
finds_work_itself["auto"]=1 takes_what_is_left["auto"]=1
added_steps=() procfile_is_unread=yes

auto_find() {
  local step=$1 added
  looking_for "$step" "work that it knows"
  if ((look_count == 1)) && ! has_step beanstalkWorker && ! is_ignored sqsd && { find_sqsd || recall sqsd; }; then add_step_for beanstalkWorker; fi
  if has_containers && [[ ! ${option[$step.docker]} ]]; then
    set_option "$step" docker yes
    add_step_for docker
  fi
  for added in "${added_steps[@]}"; do
    [[ ! ${seen[added]} ]] || found "$step" "${seen[added]}"
  done
  [[ ! $sqsd ]] || found "$step" sqsd
  claim_procfile_units "$step"
  claim_pm2_applications "$step"
  claim_workloads "$step"
}

add_step_for() {
  add_step "$1" optional=yes
  added_steps+=("${#steps[@]}")
  restore_plan_of "${#steps[@]}"
  "$1_find" "${#steps[@]}"
}

# Beanstalk runs each line of a Procfile as a unit that is part of eb-app.target.
claim_procfile_units() {
  local unit units=()
  has_systemd || return 0
  [[ $procfile_is_unread ]] || has_new_service || return 0
  show_unit eb-app.target ConsistsOf,Wants || return 0
  for unit in ${property[ConsistsOf]} ${property[Wants]}; do
    [[ $unit == *.service ]] && ! is_ignored "$unit" && ! is_ignored "${unit%.service}" && units+=("$unit")
  done
  if ((${#units[@]} == 0)) || claim_units "$1" supervised "${units[@]}"; then procfile_is_unread=''; fi
}

claim_pm2_applications() {
  local daemon child
  for daemon in ${running_programs[pm2]}; do
    is_orchestrated "${daemon%:*}" && continue
    for child in ${children_of[${daemon%:*}]}; do
      if [[ ! ${role_of[${id_of[$child]}]} ]] && is_child "$child" "${daemon%:*}" && ! is_ignored_by_pm2_name "$child"; then
        claim "$1" "$child" supervised
      fi
    done
  done
}

# pm2's own modules, such as pm2-logrotate, run as applications too.
is_ignored_by_pm2_name() { read_variable "$1" name && { [[ $process_variable == pm2-* ]] || is_ignored "$process_variable"; }; }

claim_workloads() {
  local name id
  for name in "${!running_programs[@]}"; do
    is_workload "$name" || [[ ${trait[$name.role]} == runner ]] || continue
    for id in ${running_programs[$name]}; do
      if [[ ${role_of[$id]} == worker || ${is_named[$id]} ]]; then
        found "$1" "${name_of[$id]}"
      elif [[ ! ${marks[$id.fork]} ]] && is_main_process "$id" "$name" && ! is_orchestrated "${id%:*}"; then
        claim "$1" "${id%:*}" supervised
      fi
    done
  done
}

auto_busy() {
  if [[ $procfile_is_unread ]] && has_systemd; then
    waiting_for "$1" "systemd to answer"
    return 0
  fi
  units_are_busy "$1"
}
