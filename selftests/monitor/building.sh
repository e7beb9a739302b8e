#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make" does with the user's flags and packages. install/run has a whole
# build with other flags, and uses it.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

unset MAKEFLAGS MAKELEVEL WERROR
flags=(CC='gcc -Dour_cc' CXX='g++ -Dour_cxx' CPPFLAGS=-Dour_cppflags
	CFLAGS=-Dour_cflags CXXFLAGS=-Dour_cxxflags 'LDFLAGS=-Wl,-our_ldflags')

# compilers MAKE...: the commands that would compile or link, a line each.
compilers() {
	"$@" -n -B -C "$top/user" | sed -z 's/\\\n\t*//g' | grep -E '^(cc|gcc|g\+\+) '
}

# all_have WORD...: each line of the input, which is not empty.
all_have() {
	local lines word

	lines=$(grep .)
	for word; do
		same '' "$(grep -vFe "$word" <<<"$lines")"
	done
}

flags_arrive() {
	# What is linked without a library only goes into another link.
	compilers "$@" | grep -ve ' -shared -nostdlib ' -e ' -r -nostdlib ' >commands
	grep -e ' -c ' commands | all_have our_cppflags -std=gnu -Wall -I../
	grep -ve ' -c ' commands | all_have our_ldflags
	grep -v '^g++' commands | grep -e ' -c ' | all_have our_cc our_cflags
	grep -v '^g++' commands | all_have our_cc
	grep '^g++' commands | all_have our_cxx our_cxxflags
	# wsetctl, the exporter, the preloaded library twice, the plugin and the tool
	same 6 "$(grep -cve ' -c ' commands)"
}

test_flags_from_the_environment() {
	flags_arrive env "${flags[@]}" make
}

test_flags_from_the_command_line() {
	flags_arrive make "${flags[@]}"
}

test_a_warning_stops_only_the_developer() {
	local command=(make -s -B -C "$top/user" "O=$PWD" "$PWD/cli/paths.o"
		"CPPFLAGS=-include $PWD/warning.h")

	echo '#warning from a later compiler' >warning.h
	"${command[@]}" 2>&1 | grep 'warning.*later compiler' >/dev/null
	fails_with 'error.*later compiler' "${command[@]}" WERROR=1
	same '' "$(compilers make | grep -e -Werror)"
	compilers make WERROR=1 | grep -e ' -c ' | all_have -Werror
}

# without PACKAGE: dpkg forgets it, and sudo and apt only say that they were run.
without() {
	mkdir -p dpkg bin
	sed "/^Package: $1\$/,/^\$/d" /var/lib/dpkg/status >dpkg/status
	# shellcheck disable=SC2016 # The variables are the script's.
	printf '#!/bin/sh\necho "${0##*/} $*" >>%q\nexit 1\n' "$PWD/called" |
		tee bin/{sudo,apt,apt-get} >/dev/null
	chmod +x bin/*
	export DPKG_ADMINDIR=$PWD/dpkg PATH=$PWD/bin:$PATH
}

test_make_names_what_is_missing_and_installs_nothing() {
	without libjansson-dev
	fails_with 'missing: libjansson-dev.*make deps' make -C "$top" user
	fails_with 'missing: libjansson-dev.*make deps' make -C "$top" KDIR="$PWD"
	without help2man
	fails_with 'missing: help2man.*make deps' \
		make -C "$top" -o all install DESTDIR="$PWD/stage"
	[[ ! -e called && ! -e stage ]]
}

test_make_deps_says_what_it_installs() {
	local headers

	headers=gcc-$(gcc -dumpversion)-plugin-dev
	without "$headers"
	fails_with "installing from Debian, as root: $headers" make -C "$top" deps
	grep -q apt-get called
}

run_tests
