# A team's server on one machine. docs/guide/teams.md says how to use it.

x-mindful: &mindful
  build: .
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  env_file: .env
  environment:
    MINDFUL_HARNESS_STATE: postgres://mindful@database/mindful?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database, and put it in .env}
    # The image has no Claude Code, so a model is reached over HTTP.
    MINDFUL_HARNESS_PROVIDER: ${MINDFUL_HARNESS_PROVIDER:-anthropic}

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: mindful
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start answers on its socket before it is ready.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mindful]
      interval: 2s
      retries: 30

  server:
    <<: *mindful
    command: serve --listen 0.0.0.0:7463 --no-work --host ${PUBLIC_HOST:-localhost} --with-llm=${WITH_LLM:-false}
    ports:
      - 127.0.0.1:7463:7463

  worker:
    <<: *mindful
    command: worker --with-llm=${WITH_LLM:-false}

volumes:
  database:
