#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In each language, the first row names load_archive, which builds 32 MiB. With
# the module, that is the first row of --cold too. $PYTHON may replace trixie's.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/lib.sh"

samples=$here/samples/archive

needs() {
	command -v "$1" >/dev/null || skip_test "$1 is not installed"
}

# names_load_archive OPTION COMMAND...
names_load_archive() {
	local seconds=0 figure=allocated_bytes ranking=(--stacks)

	if [[ -d /sys/module/wset && $EUID == 0 ]]; then
		seconds=${SERVE_SECONDS:-40} figure=resident_cold_bytes ranking=(--cold --steady)
		stop_damon_stat
	fi
	# A huge page would belong whole to whoever touched it first.
	"$wsetctl" record "$1" --no-huge-pages --period 500ms -o recording -- "${@:2}" "$seconds" \
		&>said || { cat said && return 1; }
	! grep -q 'lost .* stack events' said || skip_test "the machine is too busy to read every fault"
	"$wsetctl" report recording "${ranking[@]}" --json >json
	jq -r ".stacks.rows[0] | \"\(.symbol): \(.$figure)\"" json
	true_of json '.stacks.rows[0].symbol | contains("load_archive")' \
		".stacks.rows[0].$figure | . > (30 | mib) and . < (35 | mib)"
}

test_rust() {
	needs rustc
	rustc -O -g -o archive "$samples/archive.rs"
	names_load_archive --stacks ./archive
}

test_go() {
	needs go
	GOCACHE=$PWD/cache GOPROXY=off go build -o archive "$samples/archive.go"
	names_load_archive --stacks ./archive
}

# Its function table names no inlined calls.
test_go_stripped_and_linked_dynamically() {
	needs go
	GOCACHE=$PWD/cache GOPROXY=off go build -ldflags='-s -w -linkmode=external' \
		-gcflags=-l -o archive "$samples/archive.go"
	names_load_archive --stacks ./archive
}

test_static_c() {
	cc -O2 -static -o archive "$samples/archive.c"
	names_load_archive --stacks ./archive
}

test_python() {
	names_load_archive --perf-maps "${PYTHON:-$top/build/python/python3}" "$samples/archive.py"
}

test_node() {
	needs node
	names_load_archive --perf-maps node "$samples/archive.js"
	has said 'a collector that moves objects owns what it moves'
}

test_java() {
	needs javac
	javac -d . "$samples/Archive.java"
	names_load_archive --perf-maps java Archive
	has said 'a collector that moves objects owns what it moves'
}

run_tests
