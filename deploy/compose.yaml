# Untested: no Docker engine was at hand. `make cluster-test` runs the same four services without containers.
#
#   docker compose --env-file .env --file deploy/compose.yaml up --build
name: redraft

x-worker: &worker
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: ../.env
  environment:
    REDRAFT_API_KEYS: ${REDRAFT_API_KEYS:?Set it in .env to USER=KEY,USER=KEY}
    DATABASE_URL: postgresql://aegra:${POSTGRES_PASSWORD}@postgres/aegra
    REDIS_BROKER_ENABLED: "true"
    REDIS_URL: redis://redis:6379
    ENV_MODE: PRODUCTION
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:2026/ready')"]
    interval: 10s
    start_period: 60s
  init: true
  restart: unless-stopped

services:
  postgres:
    image: postgres:15
    command: [postgres, -c, max_connections=200] # A worker may hold 50.
    environment:
      POSTGRES_USER: aegra
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, in letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, aegra]
      interval: 5s
    restart: unless-stopped

  redis:
    image: redis:7
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  worker-1:
    <<: *worker
    ports: ["127.0.0.1:2026:2026"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:2027:2026"]
    depends_on:
      worker-1: { condition: service_healthy } # The first one creates the tables.

volumes:
  postgres:
