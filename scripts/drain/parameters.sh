# shellcheck shell=bash disable=SC2004,SC2034,SC2154
group='' hook='' mode='' given_deadline=0

read_parameters() {
  local line group_base64
  {
    while read -r line && [[ $line != values: ]]; do :; done
    IFS= read -r group
    read -r group_base64
    read -r hook
    read -r mode
    read -r given_deadline
  } < <(declare -f parameter_values)
  if [[ ! "$hook $mode $given_deadline" =~ ^[A-Za-z0-9_/-]+\ (drain|spot|probe)\ [0-9]{1,12}$ ]]; then
    finish bad-parameters "run this script through its SSM document, which fills in the parameters"
  fi
  if [[ ! $AWS_SSM_INSTANCE_ID || ! $AWS_SSM_REGION_NAME ]]; then
    finish bad-parameters "AWS_SSM_INSTANCE_ID and AWS_SSM_REGION_NAME must be set, as the SSM agent sets them"
  fi
  given_deadline=$((10#$given_deadline))
  if [[ $group_base64 ]]; then
    IFS= read -r -d '' group < <(printf %s "$group_base64" | base64 --decode)
  fi
}
