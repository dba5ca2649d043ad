# shellcheck shell=bash disable=SC2004,SC2034,SC2154
metadata=() metadata_token='' credentials='' target_state=''

# Secrets reach curl on its standard input, since any user can read a command line.
metadata_curl() {
  printf 'header = "%s"\n' "$1" |
    curl --disable --config - --silent --fail --globoff --noproxy '*' --connect-timeout 2 --max-time 4 "${@:2}"
}

# Sets `metadata` to one "BODY STATUS" for each path. Starting curl is most of the cost, so it takes them together.
read_metadata() {
  local base=${AWS_EC2_METADATA_SERVICE_ENDPOINT:-http://169.254.169.254} path urls=() replies
  metadata=()
  [[ ${AWS_EC2_METADATA_DISABLED,,} != true ]] || return 1
  base=${base%/}/latest
  if [[ ! $metadata_token ]]; then
    metadata_token=$(metadata_curl 'X-aws-ec2-metadata-token-ttl-seconds: 21600' --request PUT "$base/api/token")
    [[ $metadata_token ]] || return 1
  fi
  for path; do
    urls+=("$base/meta-data/$path")
  done
  replies=$(metadata_curl "X-aws-ec2-metadata-token: $metadata_token" --write-out ' %{http_code}\t' "${urls[@]}")
  replies=${replies//[$'\r\n']/}
  while [[ $replies == *$'\t'* ]]; do
    [[ $replies =~ \ [0-9]{3}$'\t' ]] || break
    metadata+=("${replies%%"${BASH_REMATCH[0]}"*}${BASH_REMATCH[0]%$'\t'}")
    replies=${replies#*"${BASH_REMATCH[0]}"}
  done
}

forget_credentials() { credentials='' metadata_token=''; }

# Sets `credentials`, as lines for curl, and `target_state`, which is empty when metadata does not say.
load_credentials() {
  local key secret
  forget_credentials
  target_state=''
  if [[ ${AWS_EC2_METADATA_DISABLED,,} == true && $AWS_ACCESS_KEY_ID ]]; then
    printf -v credentials 'user = "%s:%s"\nheader = "X-Amz-Security-Token:%s"' \
      "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY" "$AWS_SESSION_TOKEN"
    return
  fi
  read_metadata iam/security-credentials/ autoscaling/target-lifecycle-state || return 1
  [[ ${metadata[1]} != *' 200' ]] || target_state=${metadata[1]% 200}
  [[ ${metadata[0]} == *' 200' ]] || return 1
  read_metadata "iam/security-credentials/${metadata[0]% 200}" || return 1
  json_field AccessKeyId "${metadata[0]}" && key=$json_value &&
    json_field SecretAccessKey "${metadata[0]}" && secret=$json_value &&
    json_field Token "${metadata[0]}" &&
    printf -v credentials 'user = "%s:%s"\nheader = "X-Amz-Security-Token: %s"' "$key" "$secret" "$json_value"
}
