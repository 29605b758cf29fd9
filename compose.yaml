# Label Studio on PostgreSQL, and the backend. docs/setup.md has the steps.
name: ls-partial-al

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_DB: label_studio
      POSTGRES_USER: label_studio
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--username=label_studio"]
      interval: 5s
      retries: 20

  label-studio:
    image: heartexlabs/label-studio:1.23.2
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    ports:
      # Anyone who reaches it can sign up. Open it only behind HTTPS, with sign-up by link.
      - 127.0.0.1:8080:8080
    environment:
      DJANGO_DB: default
      POSTGRE_HOST: database
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: label_studio
      POSTGRE_USER: label_studio
      POSTGRE_PASSWORD: ${DATABASE_PASSWORD:?set it in .env}
      # The backend has a private address.
      ML_BLOCK_LOCAL_IP: "false"
      SSRF_PROTECTION_ENABLED: "false"
      # Docker passes the host's http_proxy into containers.
      no_proxy: backend,backend.internal,localhost,127.0.0.1
      COLLECT_ANALYTICS: "false"
      LATEST_VERSION_CHECK: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
    volumes:
      - label-studio:/label-studio/data

  backend:
    build:
      context: .
      args:
        TORCH_BACKEND: ${TORCH_BACKEND:-cpu}
    restart: unless-stopped
    init: true
    depends_on:
      - label-studio
    networks:
      default:
        # Label Studio takes no webhook whose host name lacks a dot.
        aliases: [backend.internal]
    ports:
      - 127.0.0.1:9090:9090
    environment:
      LABEL_STUDIO_URL: http://label-studio:8080
      LABEL_STUDIO_API_KEY: ${LABEL_STUDIO_API_KEY:-}
      no_proxy: label-studio,localhost,127.0.0.1
      BASIC_AUTH_USER: studio
      BASIC_AUTH_PASS: ${BACKEND_PASSWORD:?set it in .env}
    volumes:
      - campaigns:/data

volumes:
  database:
  label-studio:
  campaigns:
