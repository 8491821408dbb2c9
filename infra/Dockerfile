# Hangar with the pinned Copilot runtime and the tools that an agent expects.
# Azure's remote build has no BuildKit, so this keeps to the classic syntax.

FROM golang:1.27-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /hangar ./cmd/hangar

# This base has git, curl, Python and a C toolchain.
FROM node:26-trixie
RUN apt-get update \
	&& apt-get install --yes --no-install-recommends gh jq less python3-venv ripgrep tini zip \
	&& rm -rf /var/lib/apt/lists/* \
	&& userdel --remove node
COPY --from=build /usr/local/go /usr/local/go

ARG RUNTIME_VERSION=1.0.34
RUN platform="linux-$(node --print process.arch)" \
	&& npm install --prefix /opt/copilot --ignore-scripts "@github/copilot-sdk-$platform@$RUNTIME_VERSION" \
	&& ln -s "node_modules/@github/copilot-sdk-$platform/prebuilds/$platform" /opt/copilot/bin \
	&& test -x /opt/copilot/bin/copilot-runtime \
	&& npm cache clean --force

COPY infra/entrypoint.sh /usr/local/bin/entrypoint.sh
COPY --from=build /hangar /usr/local/bin/hangar
RUN mkdir /data /workspace && mkdir -m 0700 /home/owner

ENV PATH=/usr/local/go/bin:$PATH \
	LANG=C.UTF-8 \
	HOST=0.0.0.0 \
	HANGAR_DATA_DIR=/data \
	COPILOT_CLI_PATH=/opt/copilot/bin/copilot-runtime
WORKDIR /workspace
EXPOSE 3000
HEALTHCHECK CMD ["sh", "-c", "curl --fail --silent --noproxy '*' http://127.0.0.1:${PORT:-3000}/health"]

# It starts as root, which team mode needs to give each user a uid. tini collects what agents leave running.
# A checkout on Windows has no execute bits, hence sh.
ENTRYPOINT ["tini", "--", "sh", "/usr/local/bin/entrypoint.sh"]
CMD ["serve"]
