# An arena past one process. docs/operations.md says what to put in .env.
name: buildoff

x-settings: &settings
  BUILDOFF_PUBLIC_URL: ${BUILDOFF_PUBLIC_URL:?such as https://arena.example}
  BUILDOFF_DATABASE_URL: postgresql://buildoff:${POSTGRES_PASSWORD:?}@postgres/buildoff
  BUILDOFF_BLOB_URL: s3://buildoff
  BUILDOFF_REDIS_URL: redis://valkey
  BUILDOFF_QUEUE: "true"
  BUILDOFF_TRUSTED_PROXIES: 172.28.213.2
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ALLOW_HTTP: "true"
  AWS_ACCESS_KEY_ID: buildoff
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?}
  # Passed on if .env sets them.
  BUILDOFF_RATE_LIMIT:
  BUILDOFF_VOTING_NEEDS_ACCOUNT:
  BUILDOFF_LOTS_QUOTA:
  BUILDOFF_SYSTEMS_QUOTA:
  BUILDOFF_RUNS_QUOTA:
  BUILDOFF_OIDC_LABEL:
  BUILDOFF_OIDC_ISSUER:
  BUILDOFF_OIDC_CLIENT_ID:
  BUILDOFF_OIDC_CLIENT_SECRET:
  BUILDOFF_GITHUB_URL:
  BUILDOFF_GITHUB_CLIENT_ID:
  BUILDOFF_GITHUB_CLIENT_SECRET:
  BUILDOFF_SECRET:
  BUILDOFF_METRICS_TOKEN:
  BUILDOFF_LOG_LEVEL:

x-buildoff: &buildoff
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    s3: { condition: service_healthy }
    valkey: { condition: service_started }

services:
  proxy:
    image: caddy:2
    command: caddy reverse-proxy --from ${BUILDOFF_PUBLIC_URL:?} --to web:8000
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    networks:
      default: { ipv4_address: 172.28.213.2 }

  web:
    <<: *buildoff
    environment: *settings
    deploy: { replicas: 2 }

  worker:
    <<: *buildoff
    command: worker
    healthcheck: { disable: true }
    shm_size: 1gb
    environment:
      <<: *settings
      # Only workers hold providers' keys.
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      GOOGLE_API_KEY: ${GOOGLE_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: buildoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username buildoff
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    # Its other ports take no password, so they stay on its own loopback.
    command: >
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
      -volume.max=0 -s3 -s3.ip.bind=0.0.0.0
    restart: unless-stopped
    environment:
      AWS_ACCESS_KEY_ID: buildoff
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?}
    volumes: [blobs:/data]
    healthcheck:
      test: wget --quiet --output-document /dev/null http://127.0.0.1:8333/healthz
      interval: 2s
      retries: 30

networks:
  default:
    ipam:
      config: [{ subnet: 172.28.213.0/24, ip_range: 172.28.213.128/25 }]

volumes:
  blobs:
  certificates:
  postgres:
