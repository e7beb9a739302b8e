#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The hints engine: the module's known answers, from both producers.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/engines/lib.sh
. "$(dirname "$0")/lib.sh"

make_stage
rebuilt=(--engine hints -- subject-rebuilt)
valgrind=(--engine hints --lines -- subject-plain)
manual=(--period manual)
# A rebuilt subject's own stack and globals.
own=6

# shared LEVEL: the pages of shared memory in that level's whole windows.
shared() {
	echo "[.levels[$1].series[:-1][].shared_bytes / 4096] | unique"
}

fresh_pages_give() {
	is '[100]' "$(shared 0)"
	is '[400]' "$(shared 1)"
	is '[1600]' "$(shared 2)"
	is '[6400]' "$(shared 3)"
	is '[64,16,4,1,0,0,0]' '[.levels[:7][].samples - 1]'
	is '[6400]' '[.levels[4:][].shared_bytes / 4096] | unique'
	is '["exact"]' '[.levels[] | .pages.kind, .lines.kind] | unique'
	is '"hints"' .engine
}

test_fresh_pages_give_100_400_1600_6400() {
	local subject

	for subject in subject-rebuilt subject-static; do
		measure "${manual[@]}" --engine hints -- $subject fresh 64
		fresh_pages_give
		is '[[100,400]]' '[.levels[0].series[1:-1][] | [.pages.value, .lines.value]] | unique'
		is '[[1600,6400]]' '[.levels[2].series[1:-1][] | [.pages.value, .lines.value]] | unique'
	done
}

test_the_same_pages_under_valgrind() {
	measure "${manual[@]}" "${valgrind[@]}" fresh 64
	fresh_pages_give
	measure "${manual[@]}" --lines "${rebuilt[@]}" fresh 64
	fresh_pages_give
}

test_fresh_pages_double_at_all_eight_levels_with_step_1() {
	measure "${manual[@]}" --step 1 "${rebuilt[@]}" fresh 128
	is '[100,200,400,800,1600,3200,6400]' '[.levels[:7][].series[1].pages.value]'
	between 12800 $((12800 + own)) '.levels[7].pages.last'
}

test_short_windows_leave_out_a_cold_heap() {
	measure "${manual[@]}" "${rebuilt[@]}" cold 8
	is '[256]' '[.levels[0].series[2:-1][] | .pages.value, .lines.value, .live.value] | unique'
	between 4096 $((4096 + own)) '.levels[0].series[4].cold.value'
	between 4352 $((4352 + own)) '.levels[7].pages.last'
}

test_what_was_given_back_is_touched_but_neither_live_nor_cold() {
	measure "${manual[@]}" "${rebuilt[@]}" unmap
	is '[2048,1024]' '.levels[0].series[1] | [.pages.value, .live.value]'
	is 768 '.levels[0].series | .[2].cold.value - .[1].cold.value'
}

test_the_zero_page_is_counted_apart() {
	measure "${manual[@]}" "${rebuilt[@]}" zeros
	is 900 .zero_pages
	between 100 $((100 + own)) '.levels[7].pages.last'
}

test_a_sparse_16_tib_and_the_true_pages_of_huge_ones() {
	measure "${rebuilt[@]}" sparse
	between 1024 $((1024 + own)) '.levels[7].pages.last'
	measure "${manual[@]}" "${rebuilt[@]}" huge
	is '{"kind":"exact","value":32}' '.levels[0].series[1].pages | {kind, value}'
}

test_nothing_is_lost_to_sigkill_or_exec() {
	status=137 measure --period 1h "${rebuilt[@]}" killed 1000
	between 1000 $((1000 + own)) '.levels[7].pages.last'
	status=137 measure --period 1h "${rebuilt[@]}" execs 1000
	between 1300 $((1300 + 2 * own)) '.levels[7].pages.last'
	is '[1,["partial","exec"]]' '[.execs, .levels[0].flags]'
}

test_a_child_has_its_own_shadow() {
	measure --processes "${rebuilt[@]}" forks 1000
	between 1000 $((1000 + own)) '.members[0].levels[7].pages.last'
	between 1300 $((1300 + own)) '.members[1].levels[7].pages.last'
	between 2300 $((2300 + 2 * own)) '.levels[7].pages.last'
	between 1000 $((2300 + own)) '.levels[7].pages.low'
	measure --no-children "${rebuilt[@]}" forks 1000
	between 1000 $((1000 + own)) '.levels[7].pages.last'
	measure --processes "${valgrind[@]}" forks 1000
	between 1300 1360 '.members[1].levels[7].pages.last'
}

test_no_hint_is_lost_to_a_sweep() {
	measure --period 1ms "${rebuilt[@]}" racing
	is 16384 '.levels[7].shared_bytes / 4096'
	between 1048576 $((1048576 + 64)) '.levels[7].lines.last'
}

test_a_program_without_hints_is_said_to_have_none() {
	measure --engine hints -- true
	is '[true,null]' '.levels[7].pages | [.may_be_low, .high]'
	has 'no process shared its hints' target
}

test_a_program_that_loses_its_environment_is_missed_aloud() {
	measure --engine hints --lines -- env PATH="/nowhere:$PATH" true
	is false '.levels[7].pages.may_be_low'
	measure --engine hints --lines -- env -i /bin/true
	is true '.levels[7].pages.may_be_low'
}

test_a_recording_has_stacks_cold_memory_a_curve_and_a_page() {
	local how refaults='.limit.with_swap.refaults_per_second * .curve.covered_ns / 1e9 | floor'

	for how in '-- subject-rebuilt' '--lines -- subject-plain'; do
		rm -f a.wset
		# shellcheck disable=SC2086
		unprivileged wsetctl record -q -o a.wset --engine hints --stacks "${manual[@]}" $how cold 32
		wsetctl report a.wset --cold --level 0 >cold
		has '16\.0 MiB +make_cold' cold
		# Counts, since a rate would depend on the machine. 31 rounds return to 1 MiB.
		wsetctl report a.wset --limit 1536K --json >curve
		between 0 255 "$refaults" curve
		wsetctl report a.wset --limit 256K --json >curve
		between $((31 * 128)) $((32 * 512)) "$refaults" curve
		wsetctl report a.wset --html a.html
		grep -q make_cold a.html
	done
}

# The loader and the exit are in the windows too, but never a clock.
test_windows_of_instructions_are_the_same_on_each_run() {
	local run

	sql 2000
	for run in 1 2; do
		measure --engine hints --lines --tick-instructions 500k -- "${sql[@]}"
		jq -c '[.ticks, .levels[:3][].pages.median]' target >"medians-$run"
	done
	cat medians-?
	cmp medians-?
	is '[500000,null]' '[.tick_instructions, .period_ms]'
}

test_a_tick_is_as_many_instructions_as_asked() {
	local few

	measure --tick-instructions 100k "${valgrind[@]}" spin 1000000
	few=$(jq .ticks target)
	measure --tick-instructions 100k "${valgrind[@]}" spin 6000000
	is 100 ".ticks - $few"
}

run_tests
