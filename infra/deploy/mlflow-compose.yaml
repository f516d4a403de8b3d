# An MLflow server on PostgreSQL:
#   POSTGRES_PASSWORD=... docker compose -f infra/deploy/mlflow-compose.yaml up -d
# It has no authentication, so it is published on loopback only. Reach it through an SSH tunnel,
# or put an authenticating proxy before it and add that host's name to --allowed-hosts.
services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -U, mlflow]
      interval: 5s
      retries: 20

  mlflow:
    build:
      dockerfile_inline: |
        FROM python:3.11-slim
        RUN pip install --no-cache-dir mlflow==3.18.2 psycopg2-binary
    restart: unless-stopped
    depends_on:
      database: { condition: service_healthy }
    command:
      - mlflow
      - server
      - --backend-store-uri=postgresql+psycopg2://mlflow@database/mlflow
      - --artifacts-destination=/artifacts
      - --host=0.0.0.0  # within the container
      - --allowed-hosts=localhost:5000,127.0.0.1:5000,mlflow:5000
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?set a password}
      MLFLOW_DISABLE_TELEMETRY: "true"
      DO_NOT_TRACK: "true"
      MLFLOW_MODEL_CATALOG_URI: ""
    ports:
      - 127.0.0.1:5000:5000
    volumes:
      - artifacts:/artifacts

volumes:
  database:
  artifacts:
