# shellcheck shell=bash disable=SC2015,SC2034,SC2154
# SSM pastes values in unquoted. None may hold a control character, so none can match the tab in this end marker.
{ IFS= read -r group; read -r group_base64; read -r hook; read -r mode; read -r given_deadline; } <<'END	PARAMETERS'
{{ GroupName }}
{{ GroupNameBase64 }}
{{ HookName }}
{{ Mode }}
{{ Deadline }}
END	PARAMETERS

check_parameters() {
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
