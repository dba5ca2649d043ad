#!/usr/bin/env bash
# Runs on the host and owns one boot of an instance. The boot ends when stdin closes, as it does when the JVM dies.
# Usage: hold.sh FOLDER sleep|systemd
set -eu
folder=$1 init=$2 cgroup=''

# The folder is not removed while this lock is held.
exec 7<"$folder"
flock --shared 7

namespaces=(--pid --net --mount --uts --ipc)

# The user namespace comes first, so that its root owns the files of the network made inside it.
as_root=()
unshare "${namespaces[@]}" --fork true 2>/dev/null || as_root=(unshare --user --map-root-user)

# systemd takes over the cgroup that it finds itself in, so it gets one of its own.
if [[ $init == systemd ]]; then
  mounted=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET) || {
    echo 'cgroup2 is not mounted' >&2
    exit 1
  }
  while IFS=: read -r hierarchy _ path; do
    [[ $hierarchy != 0 ]] || cgroup=$mounted${path%/}/${folder##*/}
  done </proc/self/cgroup
  mkdir "$cgroup"
  namespaces+=(--cgroup)
fi

(
  [[ -z $cgroup ]] || echo "$BASHPID" >"$cgroup/cgroup.procs"
  exec env --default-signal "${as_root[@]}" \
    unshare "${namespaces[@]}" --fork --kill-child bash "$folder/boot.sh" "$folder" "$init"
) </dev/null 7<&- &
boot=$!
exec >/dev/null

read -r _ || true

# Killing the first process, not unshare, lets unshare report when the last process inside has gone.
if [[ $(jobs -rp) ]]; then
  read -r first _ 2>/dev/null <"/proc/$boot/task/$boot/children" || true
  kill -KILL "${first:-$boot}" 2>/dev/null || true
fi
wait

if [[ -n $cgroup ]]; then
  shopt -s globstar
  groups=("$cgroup"/**/)
  for ((i = ${#groups[@]} - 1; i >= 0; i--)); do rmdir "${groups[i]}"; done
fi
