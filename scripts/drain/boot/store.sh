# shellcheck shell=bash disable=SC2154
set -e
PATH=/usr/bin:/bin
umask 077
folder=/run/graceful-drain/@program
mkdir -p "$folder"
trap 'rm -f "$folder/.$$"' EXIT
# The library is the one line of this file's one section. A quiet may be reading the file that it replaces.
sed -n '/^: <</{n;p;q}' "$0" >"$folder/.$$"
mv -f "$folder/.$$" "$folder/$checksum"
echo "Wrote $folder/$checksum"
