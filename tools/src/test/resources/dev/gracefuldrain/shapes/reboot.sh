# Plays a reboot of an instance with systemd. Its init and what runs outside a unit go on.
# shellcheck shell=bash disable=SC2046,SC2086 # Lists of units are split into their names.
set -e
shopt -s nullglob extglob
cd /etc/systemd/system
list() { systemctl list-units --all --plain --no-legend "$@" | cut -d ' ' -f 1; }

# Nothing of the script's gets the chance to tidy up, and a job is cut whatever its unit's stop timeout is.
units="$(list 'graceful-drain-*') $(echo !(docker).service)"
systemctl stop --no-block $units || true # A timer may have ended since it was listed.
for unit in $units; do systemctl kill --signal=KILL "$unit" 2>/dev/null || true; done
systemctl stop $(list --state=active,deactivating $units) $(list eb-app.target docker.service) 2>/dev/null || true

rm -rf /run/graceful-drain /run/systemd/system/*.service.d
systemctl reset-failed
systemctl daemon-reload

[[ ! -e docker.service ]] || systemctl start docker
for link in *.wants/*.service; do systemctl start "${link##*/}"; done
[[ ! -e eb-app.target ]] || systemctl start eb-app.target
