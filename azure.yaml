name: hangar

# Earlier versions cannot deploy a container app from a Bicep file of its own.
requiredVersions:
  azd: ">= 1.22.1"

services:
  functions:
    host: function
    # `go` would leave function.json out of the package.
    language: custom
    project: .
    dist: dist/hangar-azure.zip
    hooks:
      prepackage:
        posix:
          shell: sh
          run: go run ./scripts/pack azure
        windows:
          shell: pwsh
          run: go run ./scripts/pack azure

  # azd builds the image, then deploys infra/worker.bicep with it.
  worker:
    host: containerapp
    language: docker
    project: .
    docker:
      path: infra/Dockerfile
      remoteBuild: true

hooks:
  postdeploy:
    posix:
      shell: sh
      run: go run ./scripts/postdeploy
      interactive: true
    windows:
      shell: pwsh
      run: go run ./scripts/postdeploy
      interactive: true
