# See docs/deployment.md. Both secrets must be set; neither has a default.
name: phylocast

x-phylocast: &phylocast
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 45s
  depends_on:
    postgres:
      condition: service_healthy

x-environment: &environment
  DATABASE_URL: postgres://phylocast@postgres/phylocast
  # Apart from the URL, in which some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  # With no value, it is passed on only if it is set.
  PHYLOCAST_WEBHOOK_ALLOW:

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: phylocast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since a first start answers on its socket before it is ready.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=phylocast]
      interval: 2s
      retries: 30

  service:
    <<: *phylocast
    command: [serve, --no-jobs]
    environment:
      <<: *environment
      PHYLOCAST_ADMIN_KEY: ${PHYLOCAST_ADMIN_KEY:?choose a long random key}
    ports:
      - 127.0.0.1:8080:8080

  worker:
    <<: *phylocast
    command: [worker]
    environment: *environment

volumes:
  postgres:
