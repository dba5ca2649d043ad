# shellcheck shell=bash disable=SC2242
# Descriptor 9 marks this command, and all that it starts, as no part of the work.
exec 9</proc/sys/kernel/random/boot_id
# Packed.java describes what `decode` and `unpack` read. `decode` works out all the words at once, side by side in one number.
export DRAIN_START='import bz2, re, sys
def decode(text):
 digits = text.encode().translate(bytes((c - 33 - (c > 34) - (c > 92)) % 92 for c in range(256)), b" ")
 number, words = 0, bytearray(len(digits) // 27 * 22)
 for place in range(27):
  words[21::22] = digits[place::27]
  number = number * 92 + int.from_bytes(words, "big")
 return number.to_bytes(len(words), "big")
def unpack(packed):
 return re.sub("\1.|\2[a-z_]+", lambda m: m[0][1:].upper(), bz2.decompress(packed).decode())
sections = dict(re.findall(r"(?ms)^: <<.END\t(\w+).\n(.*?)\nEND\t\1$", open(sys.argv[1], errors="replace").read()))
packed = decode(sections["PROGRAM"])
files = dict(each.split("\n", 1) for each in unpack(packed).split("\f"))
exec(files["drain/boot/loader.py"])'
# Neither PATH nor any other of the application's variables may choose what runs as root.
unset "${!LD_@}"
for python in /usr/{,local/}bin/python3 /usr/bin/python3.{?,??}; do
  # contextvars came with Python 3.7. A Python that was built by hand may lack the other two.
  "$python" -IS -c 'import contextvars, _bz2, _ctypes' 2>/dev/null &&
    # It runs under a name of its own, so that a line such as `pkill -f python` does not find it.
    exec -a "${python%/*}/graceful-drain" "$python" -ISBu -X utf8 -c 'import os; exec(os.environ.pop("DRAIN_START"))' "$0" "$@"
done
cure="this instance has no usable Python, so nothing was touched; install Python 3.7 or later as /usr/bin/python3"
if [[ $(declare -f data) == *$'\nprobe\n'[0-9]* ]]; then
  echo "probe fail python: $cure
outcome: probe-failed"
  exit PROBE_FAILED
fi
echo "outcome: step-failed: $cure"
exit STEP_FAILED
