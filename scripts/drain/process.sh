# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# requires: pidfiles.sh
follows_requests["process"]=1

process_find() {
  local step=$1 file=${option[$1.pidFile]} pattern=${option[$1.match]}
  if [[ $file ]]; then
    looking_for "$step" "running process named by $file"
    if read_pid_file "$file"; then claim "$step" "$pid_in_file"; fi
  elif is_regex "$pattern"; then
    looking_for "$step" "process that matches $pattern"
    claim_matching "$step" "$pattern"
  else
    looking_for "$step" "process, since $pattern is not an extended regular expression"
    step_problem "$step" step-failed "$pattern is not an extended regular expression"
  fi
}

is_regex() {
  [[ '' =~ $1 ]]
  # shellcheck disable=SC2319
  (($? != 2))
}

# A launcher often matches through its program's name. The plan goes down from the topmost match, along the other matches.
claim_matching() {
  local pid above matches=() topmost=()
  for pid in "${changed_pids[@]}"; do
    [[ ${command_of[$pid]} =~ $2 ]] && ! is_off_limits "$pid" && matches+=("$pid") && leads_to_match[$pid]=named
  done
  for pid in "${matches[@]}"; do
    above=${parent_of[$pid]}
    while ((above > 1)) && [[ ${leads_to_match[$above]} != named ]]; do
      [[ ${leads_to_match[$above]} ]] || leads_to_match[$above]=under
      above=${parent_of[$above]}
    done
    ((above > 1)) || topmost+=("$pid")
  done
  for pid in "${topmost[@]}"; do
    recognise "$pid"
    [[ ${trait[$recognised.threads]} && $recognised_role == helper ]] || claim "$1" "$pid"
  done
  leads_to_match=()
}

process_probe() {
  if [[ ${option[$1.match]} ]] && ! is_regex "${option[$1.match]}"; then
    finding fail process "match is not an extended regular expression"
  fi
}
