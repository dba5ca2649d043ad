"""The only readers of /proc, systemd, Docker and supervisors. They change nothing."""
