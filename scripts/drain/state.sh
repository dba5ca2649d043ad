# shellcheck shell=bash disable=SC2004,SC2034,SC2154
# This is what a later command needs to join this drain or take it over. Each hook has a folder of values. Marks are
# facts about a process, which hold for every hook. A restart clears /run.
# A quiet has a folder too, with a name that no hook can have, so a drain takes it over as it would another hook's.
readonly USUAL_STATE_ROOT=/run/graceful-drain QUIET_FOLDER=@quiet
state_root=$USUAL_STATE_ROOT state='' recalled='' recalled_lines=() state_has_failed=''
declare -A marks

# Descriptor 9 marks every drain command, and all that it starts, as not part of the workload.
readonly OTHER_DRAIN_MARK=/proc/sys/kernel/random/boot_id
exec 9<"$OTHER_DRAIN_MARK"

belongs_to_a_drain() { [[ /proc/$1/fd/9 -ef $OTHER_DRAIN_MARK || /proc/$1/fd/9 -ef $USUAL_STATE_ROOT ]]; }

# Other users can write beside a spare folder, so it must prove to be ours.
try_state_root() {
  # shellcheck disable=SC2174
  mkdir -p -m 700 "$1" "$1/.once" "$1/${hook//\//%}" && [[ -O $1 && ! -L $1 ]] && echo "$SELF" >"$1/.once/$SELF.command"
} 2>/dev/null

# A full /run must not cost any work, so the state moves elsewhere, or at worst lives only in this process.
open_state() {
  local boot folder spares=()
  read -r boot </proc/sys/kernel/random/boot_id
  for folder in /dev/shm /var/tmp /tmp; do
    folder+=/graceful-drain-$boot
    if [[ -O $folder && ! -L $folder ]]; then state_root=$folder; else spares+=("$folder"); fi
  done
  for folder in "$state_root" "${spares[@]}"; do
    try_state_root "$folder" || continue
    [[ $folder == "$state_root" ]] || cp -R "$state_root/." "$folder" 2>/dev/null
    state_root=$folder
    break
  done
  state=$state_root/${hook//\//%}
  if [[ $state_root != "$USUAL_STATE_ROOT" ]]; then
    report "/run is full or cannot be written, so the drain keeps its state in $state_root"
  elif [[ -d $state_root ]]; then
    exec 9<"$state_root"
  fi
}

# write_line FILE TEXT [append]: a probe opens no state, and so writes nothing.
write_line() {
  [[ $state ]] || return 0
  if [[ $3 ]]; then printf '%s\n' "$2" >>"$1"; else printf '%s\n' "$2" >"$1"; fi 2>/dev/null && return 0
  [[ $state_has_failed ]] || report "$state_root is full or cannot be written, so no later command can take over"
  state_has_failed=yes
}

remember() { write_line "$state/$1" "$2"; }

append() { write_line "$state/$1" "$2" append; }

# Sets `recalled` to the first line kept under a key.
recall() {
  recalled=''
  [[ $state ]] && IFS= read -r recalled 2>/dev/null <"$state/$1"
}

# Sets recalled_lines: recall_all KEY [FOLDER]
recall_all() {
  recalled_lines=()
  if [[ $state && -e ${2:-$state}/$1 ]]; then mapfile -t recalled_lines <"${2:-$state}/$1"; fi
}

# mark NAME [TEXT]
mark() {
  marks[$1]=1
  write_line "$state_root/.once/$1" "$2"
}

is_marked() { [[ ${marks[$1]} || ($state && -e $state_root/.once/$1) ]]; }

recall_mark() { recall "../.once/$1"; }

# Succeeds for only one caller on this instance, whichever hook it drains for.
mark_once() {
  local status=0
  [[ ! ${marks[$1]} ]] || return 1
  marks[$1]=1
  set -o noclobber
  if ! true 2>/dev/null >"$state_root/.once/$1" && [[ -e $state_root/.once/$1 ]]; then status=1; fi
  set +o noclobber
  return "$status"
}
