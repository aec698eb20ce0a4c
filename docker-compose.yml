# docker compose up                               serves the starter
# FIRSTLANG_BUNDLE=open docker compose up         serves the one that is free for commercial use
# FIRSTLANG_BUNDLE=./bundle docker compose up     serves your own
services:
  firstlang:
    build: .
    ports:
      - "${PUBLISH:-127.0.0.1:8000}:8000"
    environment:
      FIRSTLANG_BUNDLE: ${FIRSTLANG_BUNDLE:+/bundle}
      FIRSTLANG_WORKERS: ${FIRSTLANG_WORKERS:-}
      FIRSTLANG_ROOT_PATH: ${FIRSTLANG_ROOT_PATH:-}
      FIRSTLANG_API_KEYS: ${FIRSTLANG_API_KEYS:-}
      FIRSTLANG_CORS_ORIGINS: ${FIRSTLANG_CORS_ORIGINS:-}
      FIRSTLANG_PRIORS: ${FIRSTLANG_PRIORS:-}
      FIRSTLANG_MODEL: ${FIRSTLANG_MODEL:-}
      FIRSTLANG_LLM_URL: ${FIRSTLANG_LLM_URL:-}
      FIRSTLANG_LLM_MODEL: ${FIRSTLANG_LLM_MODEL:-}
      FIRSTLANG_LLM_KEY: ${FIRSTLANG_LLM_KEY:-}
      FIRSTLANG_LLM_SECONDS: ${FIRSTLANG_LLM_SECONDS:-}
      FIRSTLANG_LLM_CONCURRENCY: ${FIRSTLANG_LLM_CONCURRENCY:-}
    volumes:
      - type: bind
        source: ${FIRSTLANG_BUNDLE:-./models/starter}
        target: /bundle
        read_only: true
      - cache:/cache
    tmpfs:
      - /tmp:size=1g,mode=1777 # uploads, and the workers' shared metrics
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    restart: unless-stopped

volumes:
  cache:
