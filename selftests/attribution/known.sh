#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From the module to the report, on a small program whose answers are known.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/lib.sh"

test_stacks_mappings_and_variables() {
	known_answers paths-without-fp 4
	true_of json '.maps[0] | adds_up' \
		'.maps[0].touched_bytes == .stacks.touched_bytes' \
		'.globals[0] | named("hot_global").median_bytes == (1 | mib)' \
		'.globals[0] | named("cold_global") | [.median_bytes, .resident_bytes] == [0, (1 | mib)]' \
		'.maps[0] | named("/paths-without-fp").median_bytes >= (1 | mib)' \
		'.maps[0] | named("[thread stacks]").series[0][1] >= (0.5 | mib)' \
		'.maps[0] | named("/libc.so.6").touched_bytes > 0' \
		'.maps[0] | named("[stack]").touched_bytes > 0' \
		'all(.maps[0].rows[]; .name != "[unknown mapping]")'
}

needs_module
run_tests
