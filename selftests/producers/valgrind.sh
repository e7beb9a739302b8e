#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Valgrind tool, on programs that were not rebuilt.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/lib.sh"

passes() {
	under_tool "$producers/$1" >log || { cat log && false; }
}

test_each_kind_of_access() {
	passes accesses-plain
}

test_vectors() {
	passes vectors-plain
}

test_accesses_by_the_kernel() {
	passes kernel-plain
}

test_exec_keeps_the_pid_and_the_tool() {
	# shellcheck disable=SC2016
	under_tool --print-total=yes sh -c 'echo $$; exec cat /proc/self/comm' >out 2>log
	[[ $(tail -1 out) == cat ]]
	grep -q "^==$(head -1 out)== wset: [1-9]" log
}

test_the_exit_status_is_the_programs() {
	local status=0

	under_tool sh -c 'exit 7' || status=$?
	((status == 7))
}

# Stores to its own shadow would add a page for each 64, and as many lines.
# Less those of starting up, which differ with the C library and the way to link.
sparse_lines() {
	echo $(($(tool_lines "$1" sparse </dev/null) - $(tool_lines "$1" nothing </dev/null)))
}

test_a_rebuilt_program_counts_the_same() {
	local plain rebuilt

	plain=$(sparse_lines "$producers/workload-plain")
	rebuilt=$(sparse_lines "$producers/workload-static")
	echo "$plain lines, and $rebuilt when rebuilt"
	within 1 "$plain" 8192
	within 1 "$rebuilt" "$plain"
}

test_no_room_for_the_shadow_is_explained() {
	ulimit -v 100000000
	fails_with 'cannot map the hint shadow.*ulimit -v' under_tool true
}

run_tests
