name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The tests of isolation change uid and make namespaces.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=/root" CHROMIUM_PATH=/usr/bin/google-chrome .ci/run

  other-systems:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make cross

  lambda-template:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: pipx run cfn-lint infra/lambda.yaml

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The image starts, and runs as the owner of the Copilot home
        run: |
          mkdir ~/.copilot
          docker compose up --build --wait
          curl --fail http://localhost:3000/health
          test "$(docker compose exec hangar stat -c %u /data/secret)" = "$(id -u)"
