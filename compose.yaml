# A broker and its database: POSTGRES_PASSWORD=… docker compose up
# The first admin's credential is in `docker compose logs broker`.
services:
  broker:
    build: .
    environment:
      SVERKA_DATABASE_URL: postgres://sverka@database/sverka
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      database: {condition: service_healthy}
    restart: unless-stopped
    stop_grace_period: 40s

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: sverka
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql"]
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sverka]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
