# `docker compose up` serves your own ~/.copilot. HANGAR_TEAM=true in .env serves a team. See docs/docker.md.
name: hangar

services:
  hangar:
    extends:
      file: infra/compose.modes.yaml
      service: team-${HANGAR_TEAM:-false}
    build:
      context: .
      dockerfile: infra/Dockerfile
    env_file:
      - path: .env
        required: false
    environment:
      PORT: ${PORT:-3000}
      # A .env that also serves the host must not move these.
      HOST: 0.0.0.0
      HANGAR_DATA_DIR: /data
      COPILOT_CLI_PATH: /opt/copilot/bin/copilot-runtime
    ports:
      - 127.0.0.1:${PORT:-3000}:${PORT:-3000}
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 60s
    restart: unless-stopped

volumes:
  data:
  home:
  workspace:
  team-data:
