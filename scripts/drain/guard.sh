# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# Quiet cannot be undone, so nothing is touched without a witness that this instance is going.

# Sets `witness`, and `verdict`: going, or the outcome to leave with.
seek_witness() {
  local pause
  for pause in 50 150 0; do
    "ask_about_$mode"
    [[ $verdict == no-witness ]] && ((pause)) || break
    jitter "$pause"
    nap "$jittered"
  done
}

ask_about_drain() {
  credentials=
  send_heartbeat
  case $answer:$target_state in
    no-action:*) verdict=not-terminating witness="hook $hook holds no lifecycle action for this instance" ;;
    *:Warmed:Running | *:Warmed:Hibernated)
      verdict=skipped witness="this instance is bound for $target_state, and would come back quiet" ;;
    ok:*) verdict=going witness="Auto Scaling holds this instance" ;;
    *:Terminated | *:Warmed:Stopped)
      verdict=going witness="Auto Scaling could not be asked ($reason), but instance metadata says $target_state" ;;
    *)
      verdict=no-witness
      witness="Auto Scaling could not be asked ($reason), and instance metadata says ${target_state:-nothing}" ;;
  esac
}

# EC2 takes a spot instance on time whatever the hook does, so the last call has to fit in before.
ask_about_spot() {
  local taken
  metadata_token=
  read_metadata spot/instance-action
  verdict=no-witness witness="instance metadata could not be asked for a spot notice"
  if [[ ${metadata[0]} == *' 404' ]]; then
    verdict=not-terminating witness="instance metadata has no spot notice"
  elif json_field action "${metadata[0]}" && [[ $field == hibernate ]]; then
    verdict=not-terminating witness="this spot instance will hibernate, and would come back quiet"
  elif json_field time "${metadata[0]}" && taken=$(date --date="$field" +%s); then
    verdict=going witness="EC2 takes this spot instance at $field"
    taken=$((taken - LAST_CALL - 5))
    ((taken >= deadline)) || deadline=$taken
  fi
}
