# The image is empty, and the programs are the machine's own. With no iptables Docker resolves no names, so the
# services have fixed addresses.
name: shop

x-service: &service
  image: machine
  restart: always
  working_dir: /app
  volumes:
    - /usr:/usr:ro
    - /etc/alternatives:/etc/alternatives:ro
    - /etc/passwd:/etc/passwd:ro
    - /etc/group:/etc/group:ro
    - .:/app
  tmpfs: [/run, /tmp]

services:
  proxy:
    <<: *service
    command: nginx -e stderr -c /app/nginx.conf -g "daemon off;"
    stop_signal: SIGQUIT
    ports: ["80:80"]
    depends_on: [web]
  web:
    <<: *service
    command: gunicorn --bind :8000 --workers 2 --graceful-timeout 1 --timeout 0 jobs:web
    networks: {default: {ipv4_address: 172.30.0.100}}
  # Its first process is a shell, which passes on no signal.
  worker:
    <<: *service
    command: sh -c "rq worker --url redis://172.30.0.101; exit"
    depends_on: [redis]
  redis:
    <<: *service
    command: redis-server --protected-mode no --save ""
    networks: {default: {ipv4_address: 172.30.0.101}}
  logs:
    <<: *service
    command: tail -F /app/rq-worker.log

networks:
  default:
    ipam: {config: [{subnet: 172.30.0.0/24}]}
