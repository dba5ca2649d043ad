#!/usr/bin/env bash
# Runs inside an instance, in the application's folder. Starts the services that a real system has.
# Usage: start-system.sh ec2|beanstalk
set -eu
packaged=/usr/lib/systemd/system local=/etc/systemd/system
mount() { command mount --no-mtab "$@"; }

# cover FILE: the instance alone sees stdin in the place of one of the machine's files.
cover() {
  cat >"/run/covers/${1##*/}"
  mount --bind "/run/covers/${1##*/}" "$1"
}

# stand_in FOLDER UNIT PROGRAM [ARGUMENT]: a service that only notes its signals.
stand_in() {
  ln -sf /usr/bin/python3 "/run/bin/$3"
  printf '[Service]\nExecStart=/run/bin/%s -S %s/bystander.py system %s\nRestart=always\n' "$3" "$PWD" "${4-}" >"$1/$2.service"
  units+=("$2")
}

mkdir -p /run/covers /run/bin /run/units /dev/pts
mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts
ln -s pts/ptmx /dev/ptmx

# The folder of packaged units is replaced by a copy, to which a test can add.
cp "$packaged"/{{cron,atd,ssh,rsyslog,dbus,systemd-journald,nginx,supervisor}.service,{syslog,dbus,systemd-journald,systemd-journald-dev-log}.socket} /run/units
mount --bind /run/units "$packaged"

# No daemon may run the machine's own jobs, or read its kernel's log.
for folder in /etc/cron.d /etc/supervisor/conf.d /var/spool/cron /var/log /var/lib/nginx; do
  mount -t tmpfs -o mode=755 instance-own "$folder"
done
mkdir -p /var/log/{nginx,supervisor} /var/spool/cron/{crontabs,atjobs,atspool}
touch /var/spool/cron/atjobs/.SEQ
chown -R daemon: /var/spool/cron/at*
cover /etc/crontab </dev/null
cover /etc/rsyslog.conf <<<$'module(load="imuxsock")\n*.* /var/log/syslog'
printf '[Journal]\nStorage=volatile\nRuntimeMaxUse=4M\nReadKMsg=no\nAudit=\n' >/etc/systemd/journald.conf
# A container may not set a login's id, and the machine's limits may be beyond it.
for service in cron atd; do
  printf '%s required pam_permit.so\n' auth account session | cover "/etc/pam.d/$service"
done
ssh-keygen -q -t ed25519 -N '' -f /run/ssh-key
cover /etc/ssh/sshd_config <<<$'HostKey /run/ssh-key\nAuthorizedKeysFile /run/ssh-key.pub\nStrictModes no\nPermitUserRC no'

units=(systemd-journald dbus rsyslog ssh cron atd)
stand_in "$local" amazon-ssm-agent amazon-ssm-agent
stand_in "$packaged" chronyd chronyd
stand_in "$packaged" auditd auditd
stand_in "$packaged" systemd-resolved systemd-resolved
stand_in "$packaged" gssproxy gssproxy
if [[ $1 == beanstalk ]]; then
  stand_in "$local" cfn-hup cfn-hup
  stand_in "$local" healthd puma '[healthd]'
  cp "$packaged/nginx.service" "$local"
  for unit in cfn-hup healthd nginx; do printf '[Unit]\nPartOf=aws-eb.target\n' >>"$local/$unit.service"; done
  printf '[Unit]\nWants=cfn-hup.service healthd.service\n' >"$local/aws-eb.target"
  printf '[Unit]\nDescription=eb-app\n' >"$local/eb-app.target"
  units+=(aws-eb.target)
fi
printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nKillMode=process\nExecStart=-/bin/sh %s/user-data\n' "$PWD" >"$packaged/cloud-final.service"

for unit in "$packaged"/*; do [[ -e $local/${unit##*/} ]] || ln -s "/lib/systemd/system/${unit##*/}" "$local"; done
ln -s rsyslog.service "$local/syslog.service"
systemctl daemon-reload
systemctl start "${units[@]}" || { systemctl status --failed --no-pager >&2; exit 1; }
