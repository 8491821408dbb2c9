# compose.yaml extends one of these, by the value of HANGAR_TEAM.
services:
  team-false:
    environment:
      COPILOT_HOME: /home/owner/.copilot
      GH_TOKEN:
    volumes:
      - data:/data
      - home:/home/owner
      - workspace:/workspace
      - type: bind
        source: ${COPILOT_HOME:-~/.copilot}
        target: /home/owner/.copilot
        bind:
          # Docker would create it for root.
          create_host_path: false

  # Nothing of the host's is mounted, since other people's agents run here.
  team-true:
    environment:
      HANGAR_TEAM: "true"
    volumes:
      - team-data:/data
