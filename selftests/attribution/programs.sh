#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The known answers at their full size, and Debian's programs.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/lib.sh"

test_known_answers_with_frame_pointers() {
	known_answers paths-with-fp 64
}

test_known_answers_without_frame_pointers() {
	known_answers paths-without-fp 64
}

# await COMMAND...
await() {
	local deadline=$((SECONDS + 120))

	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up on: $*" && return 1; }
		sleep 0.05
	done
}

test_attaching_in_another_mount_namespace() {
	local pid

	stop_damon_stat
	mkfifo go
	mkdir hidden
	# shellcheck disable=SC2016
	unshare -m sh -c 'mount -t tmpfs none hidden && cp "$0" hidden/paths &&
		exec hidden/paths 1 go' "$here/paths-without-fp" >said &
	pid=$!
	# shellcheck disable=SC2064
	trap "kill $pid 2>/dev/null || :" EXIT
	await test -s said
	"$wsetctl" record --stacks --period manual -o attached -p $pid &
	await test -s attached
	: >go
	wait $!
	"$wsetctl" report attached --stacks --maps --level 0 --samples --json >json
	true_of json '.stacks.origin == "faults"' \
		'[through("main;path_(all|quarter|none);make;touch$")[].median_bytes] ==
			[(1, 0.25, 0) | mib]' \
		'through("before attach.;.anonymous")[0].cold_bytes >= (1 | mib)' \
		'.globals[0] | named("hot_global").median_bytes == (1 | mib)' \
		"$matches_its_level"
}

# start_paths [WRAPPER...]: a copy that waits for the word; sets $pid.
start_paths() {
	stop_damon_stat
	mkfifo go
	cp "$here/paths-without-fp" paths
	"$@" ./paths 1 go >said &
	pid=$!
	# shellcheck disable=SC2064
	trap "kill $pid 2>/dev/null || :" EXIT
	await test -s said
}

attaching_finds_the_paths() {
	"$wsetctl" record --stacks --period manual -o attached -p "$pid" &
	await test -s attached
	: >go
	wait $!
	"$wsetctl" report attached --stacks --level 0 --json >json
	true_of json '[through("main;path_(all|quarter|none);make;touch$")[].median_bytes] ==
		[(1, 0.25, 0) | mib]'
}

test_attaching_to_a_program_that_was_deleted() {
	start_paths
	rm paths
	attaching_finds_the_paths
}

# Perf then has less stack to copy than it was asked for.
test_attaching_to_a_program_whose_stack_is_at_the_top() {
	start_paths env -i setarch -R
	attaching_finds_the_paths
}

# Its ticks wait for the recorder, which thereby gets to see the namespace.
test_a_short_program_in_another_mount_namespace() {
	mkdir hidden
	# shellcheck disable=SC2016
	"$wsetctl" record --stacks --period manual -o short -- unshare -m sh -c \
		'mount -t tmpfs none hidden && cp "$0" hidden/paths && hidden/paths 1' \
		"$here/paths-without-fp"
	"$wsetctl" report short --stacks --level 0 --json >json
	true_of json '[through("main;path_(all|quarter|none);make$")[].allocated_bytes] ==
		[(1, 1, 1) | mib]'
}

# whole_run NAME CONDITION...: of the recording NAME, at the level of the total.
whole_run() {
	"$wsetctl" report "$1" --stacks --level total --json >json
	true_of json '.stacks.touched_bytes == .targets[0].levels[7].pages.last * 4096' \
		'.stacks | adds_up' 'all(.stacks.rows[]; .type != "lost")' "${@:2}"
}

test_sqlite3_keeps_a_table_in_its_page_cache() {
	"$wsetctl" record --stacks --period 200ms -o sqlite -- sqlite3 :memory: \
		'create table t as select randomblob(4000000)'
	whole_run sqlite \
		'through("sqlite3BtreeInsert") | sum("touched_bytes") | . > 4e6 and . < 4.6e6'
}

test_python3_fills_a_bytearray() {
	"$wsetctl" record --stacks --period 200ms -o python -- python3 -SI -c \
		'import os; kept = bytearray(8 << 20); os._exit(0)'
	whole_run python '.stacks.rows[0] | .name | test("PyByteArray_Resize")' \
		'.stacks.rows[0].touched_bytes | . >= (8 | mib) and . < (8.01 | mib)'
}

redis() {
	redis-cli -s socket "$@" 2>/dev/null
}

test_redis_has_a_cold_value_in_front_of_jemalloc() {
	"$wsetctl" record --stacks --period 200ms -o redis -- redis-server --port 0 \
		--unixsocket socket --save '' --loglevel warning >/dev/null &
	trap 'redis shutdown || :' EXIT
	await test -S socket
	redis setrange big $((16 * mib)) x
	redis shutdown
	wait $!
	whole_run redis 'through("setrangeCommand") | sum("held_bytes") >= (16 | mib)'
}

needs_module
run_tests
