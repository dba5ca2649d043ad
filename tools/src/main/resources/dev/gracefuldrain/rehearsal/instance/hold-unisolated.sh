#!/usr/bin/env bash
# Owns one boot of an instance that has no namespaces. When stdin closes, it ends the sessions that the instance's
# commands lead, and removes what a real restart would.
# Usage: hold-unisolated.sh FOLDER
set -u
shopt -s nullglob
folder=$1

# The folder is not removed while this lock is held.
exec 7<"$folder"
flock --shared 7

echo "$$"
exec >/dev/null
read -r _

# Sets `fields` to what follows the name in a process's stat: 0 is its state, 3 its session, 19 its start time.
read_stat() {
  local line
  read -r line 2>/dev/null <"$1" && read -ra fields <<<"${line##*) }"
}

declare -A ours
for record in "$folder"/commands/*.stat; do
  read_stat "$record" || continue
  read -r leader _ <"$record"
  started=${fields[19]}
  # A pid that has since been given to another process is not ours.
  if read_stat "/proc/$leader/stat" && [[ ${fields[19]} != "$started" ]]; then continue; fi
  ours[$leader]=1
done

for ((found = 1; found; )); do
  found=0
  for process in /proc/[0-9]*; do
    if read_stat "$process/stat" && [[ ${ours[${fields[3]}]-} && ${fields[0]} != Z ]]; then
      kill -KILL "${process#/proc/}" && found=1
    fi
  done
done

# The drain script keeps its state here, and would take the next instance for one that has drained already.
rm -rf /run/graceful-drain
