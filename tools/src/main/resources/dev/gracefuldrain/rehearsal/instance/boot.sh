#!/usr/bin/env bash
# The first process of an instance. Builds its file system, prints its pid as the host knows it, and becomes init.
# Usage: boot.sh FOLDER sleep|systemd
set -eu
shopt -s nullglob
folder=$1 init=$2 root=$1/root host=$1/host
read -r host_pid _ </proc/self/stat

# Left to themselves, these keep a table in the host's /run.
mount() { command mount --no-mtab "$@"; }
umount() { command umount --no-mtab "$@"; }

mkdir -p "$root" "$host"
mount --rbind / "$host"
mount -o remount,bind,ro "$host"
mount -t tmpfs -o mode=755 instance-own "$root"
mount --make-unbindable "$root"
cd "$root"

# The host's programs and libraries, read-only, under a root that can gain folders.
mkdir -p dev proc run sys tmp .old
for entry in "$host"/*; do
  name=${entry##*/}
  if [[ -e $name ]]; then
    continue
  elif [[ -L $entry ]]; then
    cp -P "$entry" .
  elif [[ -d $entry ]]; then
    mkdir "$name"
    mount --rbind "$entry" "$name"
  fi
done

# Mounts below the host's root are read-only too, as far as they allow it.
while read -r target options; do
  printf -v target %b "$target"
  [[ $target == "$root" || $options != rw* ]] || mount -o remount,bind,ro "$target" 2>/dev/null || true
done < <(findmnt --noheadings --raw --submounts --output TARGET,VFS-OPTIONS --mountpoint "$root")

# Temporary files are shared: they are how the host and the instance exchange anything that must outlive it.
umount --lazy "$host"
for shared in /tmp "${folder%/*}"; do
  mkdir -p ".$shared"
  mount --rbind "$shared" ".$shared"
done

# On a /dev that is no mount point, systemd would mount the machine's own devices.
mount -t tmpfs -o mode=755 instance-own dev
mkdir -m 1777 dev/shm
for device in null zero full random urandom tty; do
  : >"dev/$device"
  mount --bind "/dev/$device" "dev/$device"
done
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
mount -t tmpfs -o mode=755 instance-own run
mount -t proc proc proc

# sysfs can raise the loopback interface, which spares the need for iproute2. Some containers refuse to mount it.
if mount -t sysfs sys sys 2>/dev/null; then
  echo 0x9 >sys/class/net/lo/flags
  mount -o remount,bind,ro sys
else
  ip link set lo up
fi

pivot_root . .old
cd /
umount --lazy /.old
rmdir /.old

if [[ $init == sleep ]]; then
  echo "$host_pid"
  # With SIGCHLD ignored the kernel reaps orphans, which is all that is asked of this init.
  exec env --ignore-signal=CHLD bash -c 'exec -a init sleep infinity' >/dev/null
fi

# systemd must see none of the machine's own units, generators or settings, and change none of its kernel's.
mount --bind -o ro /proc/sys /proc/sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t tmpfs -o mode=755 instance-own /etc/systemd
# A quiet keeps a journal in /var/lib, so that is covered by a private folder, with links to all that it held.
mkdir /.var-lib
mount --rbind /var/lib /.var-lib
mount -t tmpfs -o mode=755 instance-own /var/lib
ln -s -t /var/lib /.var-lib/*
mkdir -p /etc/systemd/system /run/no-generators
for target in default sysinit basic shutdown; do
  printf '[Unit]\nDefaultDependencies=no\n' >"/etc/systemd/system/$target.target"
done
printf '[Manager]\nDefaultStandardOutput=null\nLogTarget=null\nShowStatus=no\n' >/etc/systemd/system.conf
echo "$host_pid"
PATH=/usr/lib/systemd:/lib/systemd:$PATH
exec env -i container=graceful-drain \
  SYSTEMD_UNIT_PATH=/run/systemd/transient:/etc/systemd/system:/run/systemd/system \
  SYSTEMD_GENERATOR_PATH=/run/no-generators SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/no-generators \
  "$(command -v systemd)" --system --unit=default.target >/dev/null
