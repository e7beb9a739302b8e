# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wset

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 2
}

# lock NAME WHAT: holds a lock of the cache until this shell exits.
lock() {
	local fd

	mkdir -p "$cache"
	exec {fd}>"$cache/$1.lock"
	flock -n "$fd" && return
	say "waiting for $2"
	flock "$fd"
}

# A guest that is starved of CPU reports lockups that are not there.
lock_machine() {
	lock machine "another guest or kernel build to finish"
}

need() {
	"$root/scripts/need" "$@"
}
