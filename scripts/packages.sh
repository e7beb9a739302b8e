# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reads the lists in scripts/packages/. Source it.

# listed_packages VERSION-COMMAND LIST...: their names, a line each. VERSION in
# "gcc-VERSION-plugin-dev" is the major version of the package "gcc", and stays
# as it is if "VERSION-COMMAND gcc" prints none. Of "a|b", a is taken if it has a
# version, and else b.
listed_packages() {
	local names name version

	names=$(cd "$(dirname "${BASH_SOURCE[0]}")/packages" &&
		sed -e '/^#/d' -e '/^$/d' "${@:2}") || return
	for name in $names; do
		if [[ $name == *'|'* && $("$1" "${name%|*}") ]]; then
			name=${name%|*}
		elif [[ $name == *'|'* ]]; then
			name=${name#*|}
		elif [[ $name == *-VERSION* ]]; then
			version=$("$1" "${name%%-VERSION*}")
			version=${version#*:}
			[[ -z $version ]] || name=${name/VERSION/${version%%[!0-9]*}}
		fi
		echo "$name"
	done | sort -u
}
