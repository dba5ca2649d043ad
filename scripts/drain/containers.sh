# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# Docker's containers are known through its Engine API. container_at gives a container's id from its first process.
declare -A container_at container_name container_details is_left_alone restarts_are_off
docker_reply='' docker_is_silent='' found_container='' listed_containers=()

readonly DOCKER_SOCKET=/run/docker.sock

# ask_docker PATH [CURL_OPTION]...: sets docker_reply.
ask_docker() {
  docker_reply=$(curl --disable --silent --fail --globoff --noproxy '*' --max-time 10 --unix-socket "$DOCKER_SOCKET" \
    "${@:2}" "http://docker$1")
}

# Connecting to the socket can start Docker, so it is asked only when a container runs.
has_containers() { [[ ${running_programs[container-host]} && -S $DOCKER_SOCKET ]]; }

# Sets listed_containers to ids: list_containers FILTERS_AS_JSON
list_containers() {
  local rest
  listed_containers=()
  url_encode "$1"
  ask_docker "/containers/json?filters=$encoded" || return 1
  rest=$docker_reply
  while [[ $rest =~ \{\"Id\":\"([0-9a-f]{64})\"(.*) ]]; do
    listed_containers+=("${BASH_REMATCH[1]}") rest=${BASH_REMATCH[2]}
  done
}

# Docker is asked again only when a container has started.
look_at_containers() {
  local pid container has_new=$docker_is_silent
  has_containers || return 0
  for pid in "${changed_pids[@]}"; do
    [[ ! ${container_at[$pid]} && ${running_programs[container-host]} == *"${id_of[${parent_of[$pid]}]:-none} "* ]] && has_new=yes
  done
  [[ $has_new ]] || return 0
  docker_is_silent=''
  # curl exits with 7 when nothing listens, as when the containers are not Docker's.
  list_containers '{}' || (($? == 7)) || docker_is_silent=yes
  for container in "${listed_containers[@]}"; do
    inspect_container "$container"
  done
}

inspect_container() {
  local pid signal
  ask_docker "/containers/$1/json" || return 0
  [[ $docker_reply =~ \"Pid\":([1-9][0-9]*) ]] || return 0
  pid=${BASH_REMATCH[1]}
  container_at[$pid]=$1 container_details[$1]=$docker_reply
  [[ $docker_reply =~ \"Name\":\"/([^\"]+)\" ]] && container_name[$1]=${BASH_REMATCH[1]}
  [[ $docker_reply != *'"com.amazonaws.ecs.'* && ${container_name[$1]} != ecs-agent ]] || is_left_alone[$1]=ECS
  [[ $docker_reply != *'"io.kubernetes.'* ]] || is_left_alone[$1]=Kubernetes
  signal=TERM
  [[ $docker_reply =~ \"StopSignal\":\"(SIG)?([A-Z0-9]+)\" ]] && signal=${BASH_REMATCH[2]}
  [[ $signal != [0-9]* ]] || signal=$(kill -l "$signal")
  [[ $signal == KILL ]] || set_stop_signal_at "$pid" "$signal"
}

# Sets json_value from a container's label: read_label CONTAINER NAME
read_label() { json_field "${2//./\\.}" "${container_details[$1]}"; }

# Sets found_container for a pid that runs in one.
find_container() {
  local pid=$1
  found_container=''
  while ((pid > 1)) && [[ ! $found_container ]]; do
    found_container=${container_at[$pid]} pid=${parent_of[$pid]:-0}
  done
  [[ $found_container ]]
}

# ECS and Kubernetes drain their own containers, which need not be Docker's.
is_orchestrated() {
  if find_container "$1" && [[ ${is_left_alone[$found_container]} ]]; then return 0; fi
  read_control_group "$1"
  [[ $control_group == /ecs/* || $control_group == */ecstasks* || $control_group == *kubepods* ]]
}

# protect_container STEP PID: a unit that runs Docker's client attached to a container would start it again too.
protect_container() {
  local client
  find_container "$2" || return 0
  [[ ! ${restarts_are_off[$found_container]} && ! ${is_left_alone[$found_container]} ]] || return 0
  restarts_are_off[$found_container]=1
  before_change policy "$found_container" || return 0
  if ! ask_docker "/containers/$found_container/update" --header 'Content-Type: application/json' \
    --data '{"RestartPolicy":{"Name":"no"}}' && is_running "${id_of[$2]}"; then
    step_problem "$1" step-failed "could not turn off the restarts of container ${container_name[$found_container]}"
  fi
  for client in ${running_programs[docker-client]}; do
    if is_running "$client" && find_unit "${client%:*}"; then protect_unit "$1" "$found_unit"; fi
  done
}

# Docker reports a death by a signal as 128 plus its number. A container that removes itself leaves no status.
find_exit_of_container() {
  local container=${container_at[${1%:*}]}
  [[ $container ]] || return 1
  if ask_docker "/containers/$container/wait" --request POST && [[ $docker_reply =~ \"StatusCode\":([0-9]+) ]]; then
    set_exit code "${BASH_REMATCH[1]}"
  fi
}
