#!/bin/sh
# Makes sure that the browser tests have a Chromium, and installs Debian's if that needs no password.
set -eu

if [ -n "${CHROMIUM_PATH:-}" ] || command -v chromium >/dev/null; then
	exit 0
fi

sudo=
[ "$(id -u)" = 0 ] || sudo="sudo -n"
if command -v apt-get >/dev/null && $sudo true 2>/dev/null; then
	echo "Installing Chromium for the browser tests."
	$sudo apt-get update -qq &&
		$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-liberation >/dev/null &&
		exit 0
fi

echo "The browser tests need Chromium. Put chromium on PATH, or set CHROMIUM_PATH to a Chromium or Chrome program." >&2
exit 1
