#!/bin/sh
# Checks the Bicep, the compose file, the workflows and the shell scripts, each with its own tool.
# It installs those into .tools the first time.
set -eu
cd "$(dirname "$0")/.."

tools=$PWD/.tools/templates
packages="bicep=0.29 dotnet=8 docker-compose actionlint=1 shellcheck"

if ! command -v micromamba >/dev/null; then
	echo "Checking the templates needs micromamba on PATH, which fetches these from conda-forge: $packages" >&2
	exit 1
fi
if [ "$(cat "$tools/.installed" 2>/dev/null)" != "$packages" ]; then
	rm -rf "$tools"
	# shellcheck disable=SC2086 # It is a list.
	micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge $packages
	echo "$packages" >"$tools/.installed"
fi

# A misspelt Bicep property only warns, so any output is a failure.
silent() {
	if ! output=$(micromamba run --prefix "$tools" "$@" 2>&1) || [ -n "$output" ]; then
		printf '%s\n%s\n' "$*" "$output" >&2
		exit 1
	fi
}

for template in main worker; do
	silent bicep build --no-restore "infra/$template.bicep" --outfile "$tools/$template.json"
done
for team in false true; do
	silent env HANGAR_TEAM=$team docker-compose config --quiet
done
silent actionlint
silent shellcheck .ci/run scripts/*.sh infra/*.sh
echo "The templates are sound."
