# PostgreSQL with pgvector, and NATS with JetStream, both on this machine's loopback.
# docs/ledger.md has the steps. The folder `nats` needs an `accounts.conf` from `tenet bus add`.
name: tenet

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: tenet
      POSTGRES_PASSWORD: ${TENET_ADMIN_PASSWORD:?draw one with `openssl rand -hex 32`}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tenet]
      interval: 2s
      retries: 30

  nats:
    image: nats:2
    restart: unless-stopped
    command: [--config, /etc/tenet/nats.conf]
    ports: ["127.0.0.1:4222:4222"]
    # The folder and not the file, which `tenet bus` replaces.
    volumes: ["./nats:/etc/tenet:ro", "nats:/data"]

volumes:
  postgres:
  nats:
