# shellcheck shell=bash disable=SC2004,SC2034,SC2154
finds_work_itself["docker"]=1
declare -A container_owner
containers_seen=()

docker_find() {
  local step=$1 pid container wanted
  looking_for "$step" "running container${option[$step.name]:+ named ${option[$step.name]}}${option[$step.service]:+ of service ${option[$step.service]}}${option[$step.label]:+ with label ${option[$step.label]}}"
  [[ ${containers_seen[step]} != "${!container_at[*]}" ]] || return 0
  containers_seen[step]=${!container_at[*]}
  list_wanted_containers "$step" || containers_seen[step]=''
  wanted=${listed_containers[*]}
  for pid in "${!container_at[@]}"; do
    container=${container_at[$pid]}
    [[ $wanted == *$container* && ${option[$step.name]:-${container_name[$container]}} == "${container_name[$container]}" ]] &&
      claim_container "$step" "$container" "$pid"
  done
  order_containers "$step"
}

list_wanted_containers() {
  local label labels=''
  listed_containers=()
  has_containers || return 0
  for label in "${option[$1.service]:+com.docker.compose.service=${option[$1.service]}}" "${option[$1.label]}"; do
    label=${label//\\/\\\\}
    labels+=${label:+${labels:+,}\"${label//\"/\\\"}\"}
  done
  list_containers "{\"label\":[$labels]}"
}

# claim_container STEP CONTAINER PID: a step that names no container leaves helpers such as Redis running.
claim_container() {
  local step=$1 container=$2 reached=named name=${container_name[$2]}
  if [[ ${is_left_alone[$container]} ]]; then
    say_once "$step" "left container $name alone, since ${is_left_alone[$container]} drains it"
    return
  fi
  [[ ${option[$step.name]}${option[$step.service]}${option[$step.label]} ]] || reached=supervised
  if [[ ${container_owner[$container]:-$step} != "$step" ]] || plan_process "$step" "$3" "$reached"; then
    : "${container_owner[$container]:=$step}"
    found "$step" "container $name"
  fi
}

# Work goes before what it depends on. An unknown program may be a sidecar, so it waits for the known queue workers, and
# one that listens waits for all that do not. Compose's depends_on adds to that.
order_containers() {
  local id other contained=()
  for id in "${untold[@]}"; do
    find_container "${id%:*}" && contained+=("$id")
  done
  for id in "${contained[@]}"; do
    [[ ${owner_of[$id]} == "$1" ]] || continue
    case ${trait[${program_of[$id]}.role]} in worker | front-end) continue ;; esac
    for other in "${!is_active[@]}"; do
      if [[ $other != "$id" && ${role_of[$other]} == worker ]] && goes_before "$other" "$id"; then wait_before_telling "$id" "$other"; fi
    done
  done
}

# goes_before ID OTHER_ID
goes_before() {
  local first second service
  find_container "${2%:*}" && second=$found_container
  find_container "${1%:*}" && first=$found_container
  [[ $first != "$second" && ${trait[${program_of[$1]}.role]} != front-end ]] || return 1
  ! is_server "$1" || return 1
  if ! is_workload "${program_of[$2]}" && { is_workload "${program_of[$1]}" || is_server "$2"; }; then return 0; fi
  [[ $first ]] && read_label "$second" com.docker.compose.service && service=$json_value &&
    read_label "$first" com.docker.compose.depends_on && [[ ,$json_value, == *,"$service"[:,]* ]]
}

docker_busy() { [[ $docker_is_silent ]] && waiting_for "$1" "Docker to answer"; }

docker_probe() {
  if [[ $docker_is_silent ]]; then finding fail docker "Docker does not answer on $DOCKER_SOCKET"; fi
}
