#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Groups whose true size is known, measured as a user would. The slack, in MiB,
# is for the programs' own code, libraries and stacks.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"
# shellcheck source=selftests/fleet/lib.sh
. "$(dirname "$0")/lib.sh"

measure() {
	"$wsetctl" run --json --processes --period 200ms -o report.json "$@"
}

test_a_worker_that_a_script_starts_later_counts() {
	stop_damon_stat
	measure -- sh -c "sleep 1; '$fleet/crew' loop; exit"
	holds report.json 'split.anonymous_bytes | near(64; 1)' \
		'total | near(64; 4)' '.processes == 3' '.state == "exited"'
}

test_a_shared_mapping_counts_once() {
	stop_damon_stat
	measure -- "$fleet/crew" shared
	holds report.json 'total | near(192; 3)' \
		'split.shared_bytes == (128 | mib)' \
		'split.anonymous_bytes | near(64; 1)' \
		'[.members[1:][] | total | near(144; 1)] == [true, true, true, true]'
}

test_an_inherited_page_frame_counts_once() {
	stop_damon_stat
	measure -- "$fleet/crew" inherited
	holds report.json 'total | near(192; 3)' 'split.shared_bytes == 0' \
		'split.anonymous_bytes | near(192; 1)' \
		'[.members[1:][] | total | near(144; 1)] == [true, true, true, true]'
}

# The child writes one line in each of 16384 pages.
test_lines_are_counted_in_a_child() {
	stop_damon_stat
	measure --lines --exact -- sh -c "'$fleet/crew' loop; exit"
	holds report.json '.processes == 2' '.producer == "valgrind"' \
		'.levels[7].hinted_pages >= 16384' \
		'.levels[7].lines.last - 16384 <= 64 * (.levels[7].pages.last - 16384)'
}

one_pass() {
	echo >&"${crew[1]}"
	read -r -t $wait_seconds -u "${crew[0]}"
}

# record_pass NAME PID [WRAPPER...]: leaves the symbols and their bytes in NAME.
record_pass() {
	local recorder

	"${@:3}" "$wsetctl" record --stacks --period 200ms -p "$2" -o "$PWD/$1.wset" &
	recorder=$!
	wait_until test -s "$1.wset"
	one_pass
	# A wrapper passes no signal on.
	if (($# > 2)); then kill "$(child_of $recorder)"; else kill $recorder; fi
	wait $recorder
	"$wsetctl" report --json --maps --stacks --level total "$1.wset" >report.json
	holds report.json 'total | near(12; 1)'
	jq -c '[.. | objects | select(.symbol | IN("crew_table", "crew_write")) |
		[.type, .symbol, .touched_bytes]] | sort' report.json | tee "$1"
}

child_of() {
	local child

	read -r child _ <"/proc/$1/task/$1/children" || :
	echo "$child"
}

test_namespaces_change_neither_size_nor_symbols() {
	local pid

	stop_damon_stat
	# Its program is on a file system that only it has mounted.
	mkdir private
	coproc crew {
		exec unshare --pid --mount-proc --kill-child sh -ec "
			mount -t tmpfs none private
			cp '$fleet/crew' private
			exec private/crew named"
	}
	read -r -t $wait_seconds -u "${crew[0]}"
	# shellcheck disable=SC2154
	pid=$(child_of "$crew_PID")
	one_pass
	record_pass outside "$pid"
	record_pass inside 1 nsenter --target "$pid" --pid --mount
	[[ $(<outside) == '[["global","crew_table",4194304],["stack","crew_write",8388608]]' ]]
	cmp outside inside
}

test_a_tracked_cgroup_gets_advice_without_a_recording() {
	local cgroup=wset-advise max

	mkdir "$cgroups/$cgroup"
	trap '"$wsetctl" untrack /wset-advise; remove_cgroup wset-advise' EXIT
	"$wsetctl" track --period manual --cgroup $cgroup
	"$wsetctl" tick /$cgroup
	fails_with 'ask while the service runs' "$wsetctl" advise /$cgroup
	coproc crew { echo 0 >"$cgroups/$cgroup/cgroup.procs" && exec "$fleet/crew" spike; }
	read -r -t $wait_seconds -u "${crew[0]}"
	one_pass
	"$wsetctl" tick /$cgroup
	"$wsetctl" advise /$cgroup
	max=$("$wsetctl" advise --json /$cgroup | jq .advice.without_swap.memory_max_bytes)
	# It has 8 MiB now, and needed 96 to start.
	((max >= 96 << 20 && max <= 128 << 20))
	"$wsetctl" advise --format systemd /$cgroup | grep -x "MemoryMax=$((max >> 20))M"
}

test_every_compiler_of_a_parallel_make_counts() {
	echo 'int a(void), b(void); int main(void) { return a() + b(); }' >main.c
	echo 'int a(void) { return 1; }' >a.c
	echo 'int b(void) { return -1; }' >b.c
	echo 'main: main.o a.o b.o' >Makefile
	measure -- make -s -j2
	./main
	holds report.json '.processes == (.members | length)' \
		'[.members[] | select(total > 0) | .comm] | sort ==
			["as", "as", "as", "cc", "cc", "cc", "cc",
			"cc1", "cc1", "cc1", "collect2", "ld", "make"]' \
		'all(.members[] | select(.comm == "cc1"); total > (4 | mib))' \
		'total < ([.members[] | total] | add)'
}

needs_module
run_tests
