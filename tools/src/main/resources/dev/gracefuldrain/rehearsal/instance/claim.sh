#!/usr/bin/env bash
# Runs inside an instance. Makes a path free to be written there, without changing the host.
# Usage: claim.sh PATH
set -eu
shopt -s nullglob dotglob
parent=$(realpath --canonicalize-missing -- "${1%/*}/")

nearest=$parent
until [[ -d $nearest ]]; do nearest=$(dirname -- "$nearest"); done

# A folder of the host's is covered by a private one, with links to all that it held.
if [[ $(findmnt --noheadings --output SOURCE --target "$nearest" | tail -n 1) != instance-own ]]; then
  below=$(mktemp -d /.below.XXXXXX)
  mount --no-mtab --rbind "$nearest" "$below"
  cover=$(mktemp -d /.cover.XXXXXX)
  mount --no-mtab -t tmpfs -o "mode=$(stat -c %a "$nearest")" instance-own "$cover"
  links=() others=()
  for entry in "$below"/*; do
    if [[ -L $entry ]]; then links+=("$entry"); else others+=("$entry"); fi
  done
  ((${#links[@]} == 0)) || cp -P -t "$cover" -- "${links[@]}"
  ((${#others[@]} == 0)) || ln -s -t "$cover" -- "${others[@]}"
  mount --no-mtab --bind "$cover" "$nearest"
fi

mkdir -p -- "$parent"
rm -f -- "$parent/${1##*/}"
