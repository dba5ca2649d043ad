# shellcheck shell=bash disable=SC2004,SC2034,SC2154
encoded='' json_value=''

# Sets `encoded`.
url_encode() {
  local i byte
  encoded=
  for ((i = 0; i < ${#1}; i++)); do
    byte=${1:i:1}
    if [[ $byte != [A-Za-z0-9._-] ]]; then
      printf -v byte %d "'$byte"
      printf -v byte %%%02X $((byte & 255))
    fi
    encoded+=$byte
  done
}

# json_field NAME JSON: sets json_value.
json_field() {
  local pattern="\"$1\"[[:space:]]*:[[:space:]]*\"([^\"]+)\""
  [[ $2 =~ $pattern ]] && json_value=${BASH_REMATCH[1]//\\\//\/}
}
