# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts that exercise the producers share. Source it.

producers=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
top=${producers%/*/*}
export PKG_CONFIG_PATH=$top/user
# A crash that a test provokes should leave no file behind.
ulimit -c 0
# kselftest's runner preloads stdbuf, which must not get into what is measured.
[[ ! ${_STDBUF_O-} ]] || unset LD_PRELOAD _STDBUF_O

# skip_all REASON
skip_all() {
	echo "1..0 # SKIP $1"
	exit 4
}

# skip_test REASON: ends a test of run_tests.
skip_test() {
	echo " # SKIP $1" >"$work/skipped"
	exit 0
}

# As common/needs_module.c does for the programs in C.
needs_module() {
	[[ ! ${WSET_KO-} ]] || return 0
	[[ -d /sys/module/wset ]] || skip_all "needs the module: insmod wset.ko"
	((EUID == 0)) || skip_all "needs root"
}

# under_tool [VALGRIND-OPTION...] COMMAND...: as wsetctl run --lines starts it.
under_tool() {
	VALGRIND_LIB=$top/user/valgrind VALGRIND_LAUNCHER=$top/user/valgrind/launcher \
		"$top/user/valgrind/wset-amd64-linux" --tool=wset -q \
		--command-line-only=yes --trace-children=yes --vgdb=no "$@"
}

# tool_lines COMMAND...: the lines that the Valgrind tool hints.
tool_lines() {
	under_tool --print-total=yes --log-fd=3 "$@" 3>&1 >/dev/null |
		awk '$2 == "wset:" { print $3 }'
}

# trace FIELD PRELOAD COMMAND...: that field of what trace_lines prints.
trace() {
	{ LD_PRELOAD=$2 "$top/user/valgrind/launcher" --tool=lackey --vgdb=no \
		--trace-mem=yes --basic-counts=no "${@:3}" >/dev/null; } 2>&1 |
		"$producers/trace_lines" | cut -d' ' -f"$1"
}

# traced_lines COMMAND...: the same lines, by lackey.
traced_lines() {
	trace 1 '' "$@"
}

# plugin_lines COMMAND...: the heap and global lines that a rebuilt program hints.
plugin_lines() {
	{ LD_PRELOAD=$producers/census.so "$@" >/dev/null; } 2>&1 |
		awk '$1 == "census" { lines += $4 } END { print lines }'
}

# traced_heap_lines COMMAND...: the same lines, by lackey.
traced_heap_lines() {
	trace 2 "$producers/census.so" "$@"
}

# within PERCENT SEEN TRUE
within() {
	(($3 > 0 && ($2 > $3 ? $2 - $3 : $3 - $2) * 100 <= $1 * $3))
}

# Some kernels run DAMON from boot, and it takes accessed bits from everyone. A
# test that wants exact figures stops it, and run_tests starts it again.
damon_stat=/sys/module/damon_stat/parameters/enabled
stop_damon_stat() {
	grep -qs Y $damon_stat || return 0
	touch "$work/stopped_damon_stat"
	echo N >$damon_stat
}

# run_tests: runs each function test_NAME, in an empty directory, and prints TAP.
# A test fails at its first command that does.
run_tests() {
	local work name number=0 failed=0 status

	work=$(mktemp -d)
	for name in $(compgen -A function test_); do
		mkdir "$work/$name"
		: >"$work/skipped"
		(
			set -eo pipefail
			cd "$work/$name"
			"$name"
		) >"$work/log" 2>&1
		status=$?
		if rm "$work/stopped_damon_stat" 2>/dev/null; then
			echo Y >$damon_stat
		fi
		sed 's/^/# /' "$work/log"
		if ((status)); then
			failed=1
			printf 'not '
		fi
		echo "ok $((++number)) ${name#test_}$(<"$work/skipped")"
	done
	echo "1..$number"
	rm -rf "$work"
	return $failed
}

# fails_with PATTERN COMMAND...: it fails, and says something like PATTERN.
fails_with() {
	local output

	if output=$("${@:2}" 2>&1); then
		echo "succeeded: ${*:2}"
		return 1
	fi
	[[ $output =~ $1 ]] || { echo "$output" && return 1; }
}

# build COMPILER ARGUMENT...: with all that a user adds.
build() {
	# shellcheck disable=SC2046
	"$1" $(pkg-config --cflags --libs wset) "${@:2}"
}

# use_llvm: the system's compilers, with a Clang that makes hints as $clang.
# shellcheck disable=SC2034
use_llvm() {
	local suffix=-19

	PATH=/usr/bin:$PATH
	command -v clang$suffix >/dev/null || suffix=
	clang=clang$suffix clangxx=clang++$suffix
}
