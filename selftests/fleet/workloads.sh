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
	measure -- sh -c "sleep 1; '$fleet/crew' loop; exit"
	holds report.json 'split.anonymous_bytes | near(64; 1)' \
		'total | near(64; 4)' '.processes == 3' '.state == "exited"'
}

test_a_shared_mapping_counts_once() {
	measure -- "$fleet/crew" shared
	holds report.json 'total | near(192; 3)' \
		'split.shared_bytes == (128 | mib)' \
		'split.anonymous_bytes | near(64; 1)' \
		'[.members[1:][] | total | near(144; 1)] == [true, true, true, true]'
}

test_an_inherited_page_frame_counts_once() {
	measure -- "$fleet/crew" inherited
	holds report.json 'total | near(192; 3)' 'split.shared_bytes == 0' \
		'split.anonymous_bytes | near(192; 1)' \
		'[.members[1:][] | total | near(144; 1)] == [true, true, true, true]'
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

run_tests
