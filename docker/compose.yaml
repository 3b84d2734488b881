# BRACKET_TOKEN=$(cat token) docker compose -f docker/compose.yaml up --build
name: bracket

services:
  bracket:
    image: bracket
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      BRACKET_TOKEN_FILE: /run/secrets/token
      # The name by which other containers reach the dashboard and the metrics.
      BRACKET_ALLOW_HOST: bracket
    secrets:
      - source: token
        mode: 0444
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    volumes:
      - models:/models
    # The server's memory budget and thread count follow these.
    mem_limit: 4g
    cpus: 2
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 35s
    restart: unless-stopped

secrets:
  # A secret from a file would keep its owner and mode, and the image's user could not read it.
  token:
    environment: BRACKET_TOKEN

volumes:
  models:
