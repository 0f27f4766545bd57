# Needs OCULA_HOST and POSTGRES_PASSWORD, in the environment or in .env. See docs/operations.md.
name: ocula

x-ocula: &ocula
  build: .
  environment:
    OCULA_DATABASE_URL: postgresql://ocula@postgres/ocula
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a long random string}
    OCULA_BROKER_URL: redis://redis:6379/0
    OCULA_PUBLIC_URL: https://${OCULA_HOST:?Set OCULA_HOST to the name that people will open}
    OCULA_TLS_PROXY: "true"
  volumes: [files:/data]
  networks: [inside]
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  proxy:
    image: caddy:2
    # Caddy's own authority issues the certificate, so nothing leaves the machine to get one.
    command: [caddy, reverse-proxy, --from, "${OCULA_HOST}", --to, "web:8000", --internal-certs]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    networks: [inside, outside]
    restart: unless-stopped
    depends_on:
      web: {condition: service_healthy}

  web:
    <<: *ocula
    command: [serve, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *ocula
    command: [worker]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: ocula
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ocula]
      interval: 5s

  redis:
    image: redis:7
    command: [redis-server, --save, ""]  # it holds only nudges
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  inside: {internal: true}
  outside:

volumes:
  certificates:
  database:
  files:
