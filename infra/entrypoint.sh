#!/bin/sh
# Runs hangar as the owner of the mounted Copilot home, so that what it writes there stays that person's.
# Without such a mount, as in team mode, it stays who it is.
set -eu

home=/home/owner
if [ "$(id -u)" != 0 ] || [ ! -d "$home/.copilot" ]; then
	exec hangar "$@"
fi

uid=$(stat -c %u "$home/.copilot")
gid=$(stat -c %g "$home/.copilot")
export HOME="$home"
# Docker Desktop and rootless Docker show the host's user as root, and map it back.
if [ "$uid" = 0 ]; then
	exec hangar "$@"
fi

# git and ssh refuse a uid that has no name.
getent passwd "$uid" >/dev/null || echo "owner:x:$uid:$gid::$home:/bin/bash" >>/etc/passwd
chown "$uid:$gid" "$home" "$HANGAR_DATA_DIR" /workspace
exec setpriv --reuid "$uid" --regid "$gid" --clear-groups --no-new-privs hangar "$@"
