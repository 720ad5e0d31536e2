services:
  recipebot:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://recipebot:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/recipebot
      HOST: 0.0.0.0
      PORT: 3000
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./recipes:/app/recipes:ro
      # With a team file:
      # - ./recipebot.yml:/app/recipebot.yml:ro
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: recipebot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U recipebot
      interval: 5s
    restart: unless-stopped

volumes:
  postgres:
