#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The proc engine. The subject ends each window itself, so load changes nothing.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/engines/lib.sh
. "$(dirname "$0")/lib.sh"

make_stage
proc=(--engine proc --period manual)
sizes=(256 8192 262144)

# The loop's pages are the truth, with at least one of stack and one of code.
holds_the_truth() {
	is true "[.levels[0].series[$2:-1][].pages |
		.low <= $1 / 4 + 16 and .high >= $1 / 4 + 2] | length > 0 and all"
}

test_a_command_is_within_2_percent_by_mapping() {
	local kib

	for kib in "${sizes[@]}"; do
		measure "${proc[@]}" -- subject-plain loop "$kib"
		holds_the_truth "$kib" 1
		is '[false,"estimate","bound"]' '[.unseen_in_tlb, .levels[0, 7].pages.kind]'
		between $((kib * 1024)) $((kib * 1024 * 102 / 100)) \
			'.mappings[] | select(.name == "[heap]") | .touched_bytes[0]'
		between 81920 $((81920 * 102 / 100)) '.levels[7].pages.high'
		between 81920 81990 '.levels[7].pages.low'
	done
}

test_the_interval_of_a_running_process_holds_the_truth() {
	local kib pid

	for kib in "${sizes[@]}"; do
		rm -f ready a.wset
		mkfifo ready
		unprivileged true
		SUBJECT_SECONDS=600 "${as_user[@]}" subject-plain loop "$kib" >ready &
		pid=$!
		# shellcheck disable=SC2064 # for this one
		trap "kill $pid 2>/dev/null || :" EXIT
		read -r <ready
		for seconds in 0.5 2 8; do
			unprivileged wsetctl record -q -o a.wset "${proc[@]}" -p $pid --duration $seconds 2>log
			wsetctl report a.wset --json --samples | jq '.targets[0]' >target
			(($(jq '.levels[0].samples' target) < 5)) || break
		done
		kill $pid
		holds_the_truth "$kib" 1
		is true .unseen_in_tlb
	done
	wsetctl report a.wset --maps >maps
	has '320 MiB .*\[heap\]' maps
	for section in --curve --idle --huge; do
		fails_with 'by the proc engine.*--lines' wsetctl report a.wset $section
	done
}

test_memory_that_came_and_went_is_inside_the_bounds() {
	measure "${proc[@]}" -- subject-plain churn
	is true '.levels[0].series[1].pages | .value < 1000 and .high >= 40960'
	between 40960 43000 '.levels[7].pages.high'
}

test_children_that_were_never_read_are_inside_the_total() {
	measure "${proc[@]}" -- sh -c 'subject-plain killed 5000; subject-plain killed 5000; :' 2>/dev/null
	between 10000 17000 '.levels[7].pages.high'
}

test_a_child_can_tick_and_its_shadow_is_left_out() {
	measure "${proc[@]}" -- sh -c 'subject-rebuilt loop 8192; :'
	is 9 '.levels[0].samples'
	between $((5 << 20)) $((6 << 20)) .excluded_bytes
	between 2048 2300 '.levels[0].pages.median'
}

test_a_static_command_is_not_flushed_and_says_so() {
	measure "${proc[@]}" -- subject-static loop 256
	holds_the_truth 256 1
	has 'stay in a TLB' target
}

test_stacks_are_of_bytes_allocated() {
	unprivileged wsetctl record -q -o a.wset "${proc[@]}" --stacks -- subject-plain cold 8 2>log
	wsetctl report a.wset --stacks >out
	has 'make_cold.*What was touched is not known' out
	fails_with 'by the proc engine' wsetctl report a.wset --stacks --cold
}

# Each cycle is paid for before it begins, but for the first.
test_the_budget_spaces_the_readings() {
	measure --engine proc --period 1ms --max-overhead 0.0001 -- sleep 1
	is 1 '.levels[0].samples'
	measure --engine proc --period 1ms --exact -- sleep 1
	between 2 1000 '.levels[0].samples'
}

# Level 1 has 2 s, and would have its first window from 2 s to 4 s.
test_a_young_run_is_not_given_up_to_a_long_window() {
	measure --engine proc --period 500ms --exact -- sleep 4.3
	is 0 '.levels[1].samples'
}

run_tests
