bind "tcp://127.0.0.1:9292"
bind "unix:///run/puma/puma.sock"
pidfile "/run/puma/puma.pid"
workers 1
silence_single_worker_warning
worker_shutdown_timeout 1
