# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# The rest is packed to fit SSM's 64 KB. To read it, run `graceful-drain render`.
if ! unpacked=$(PATH=$PATH:/usr/bin:/bin && printf %s "$packed" | base64 --decode | gzip --decompress); then
  if [[ $(declare -f parameter_values) =~ [[:cntrl:]]probe[[:cntrl:]][0-9]+[[:cntrl:]]END ]]; then
    echo "probe fail gzip: the script cannot unpack itself; install gzip"
    echo "outcome: probe-failed"
    exit "${EXIT_CODES[probe-failed]}"
  fi
  echo "outcome: step-failed: the script cannot unpack itself, so nothing was touched; install gzip"
  exit "${EXIT_CODES[step-failed]}"
fi
unset packed
eval "unset unpacked; $unpacked"
