# shellcheck shell=bash disable=SC2004,SC2034,SC2154
## The values are unquoted. None may hold a control character, so none can match the tab in the end marker.
## This function is never run: read_parameters reads its text.
# SSM pastes the values in here.
parameter_values() {
  : <<'END	PARAMETERS'
values:
{{ GroupName }}
{{ GroupNameBase64 }}
{{ HookName }}
{{ Mode }}
{{ Deadline }}
END	PARAMETERS
}
