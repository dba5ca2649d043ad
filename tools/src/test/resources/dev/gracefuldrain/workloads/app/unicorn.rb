listen "127.0.0.1:8000"
worker_processes 2
timeout 3600
