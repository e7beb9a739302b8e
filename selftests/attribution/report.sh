#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What wsetctl report prints of made recordings, and what other tools make of it.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/lib.sh"

flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

# report STORY OPTION...
report() {
	[[ -f $1 ]] || "$here/stories" "$1" "$1"
	"$wsetctl" report "$@"
}

pprof() {
	HOME=$PWD GOTOOLCHAIN=local go tool pprof -symbolize=none "$@"
}

test_text_gives_the_known_answers() {
	report known --stacks >text
	has text '^ 80.0% +64.0 MiB +64.0 MiB +0 B +64.0 MiB +64.0 MiB  all$' \
		'^ 20.0% +16.0 MiB +16.0 MiB +48.0 MiB +64.0 MiB +64.0 MiB  quarter$' \
		'^  0.0% +0 B +0 B +64.0 MiB +64.0 MiB +64.0 MiB  none$' \
		'^100.0% +80.0 MiB +112 MiB +192 MiB +192 MiB  in all$' \
		'^ +quarter  program.c:30$' 'level 0, mean of 4'
}

test_cold_puts_the_untouched_first() {
	same 'none quarter all' "$(report known --cold --json |
		jq -r '[.stacks.rows[].symbol] | join(" ")')"
	same "main;none;xmalloc $((64 * mib))" "$(report known --cold --folded | sed 1q)"
}

test_cold_memory_must_be_resident() {
	report reserved --cold >text
	has text 'resident but not touched' '^100.0% +0 B +0 B +64.0 MiB +64.0 MiB +64.0 MiB  load_archive$' \
		'^  0.0% +4.00 KiB +4.00 KiB +0 B +256 MiB +256 MiB  reserves$' \
		'about 256 MiB of what it holds is not resident' '^HELD is more than was ever resident'
	report reserved --cold --json >json
	true_of json '[.stacks.rows[] | [.symbol, .cold_bytes, .resident_cold_bytes]] ==
		[["load_archive", (64, 64 | mib)], ["reserves", (256 | mib) - 4096, 0]]'
}

test_the_summary_names_cold_stacks() {
	report known --json | jq -r '.summary[]' >summary
	has summary '^Whose: about 64.0 MiB from none \(program.c:40\); 48.0 MiB from quarter'
}

test_the_steady_phase_leaves_out_the_filling() {
	same "main;all $((24 * mib))
main;third $((8 * mib))
main;none 0" "$(report filled --steady --folded)"
	# Programs still get the whole run: 24 MiB of it, over 23 windows.
	report filled --folded >folded
	has folded '^main;none 1[0-9]{6}$'
}

test_the_answer_comes_first() {
	same "Needs:  32.0 MiB in a typical window of 1.049 ms.
Holds:  72.0 MiB resident.
Cold:   40.0 MiB (56%) is resident, but not touched in such a window.
Whose:  about 24.0 MiB from none (program.c:40); 16.0 MiB from third
        (program.c:30).
When:   its longest steady phase, from 3.146 ms to 24.12 ms.
Next:   wsetctl report filled --cold  # stack by stack" "$(report filled | sed -n 3,9p)"
	report filled --json >json
	true_of json '[.answer | .needs, .holds, .cold | .value * 4096] == [32, 72, 40 | mib]' \
		'.answer | [.scope, .level, .windows] == ["phase", 0, 20]'
}

test_the_next_command_keeps_the_stretch_and_the_window() {
	local options

	for options in '--from 5ms --to 20ms --window 1ms' '--steady --level 0'; do
		# shellcheck disable=SC2086
		report filled $options >text
		has text "^Next: +wsetctl report filled --cold $options  #"
	done
}

test_cold_is_one_figure_in_every_table() {
	report filled >text
	has text '^ +0 +1.049 ms( +32.0 MiB){3}( +40.0 MiB){2}$'
	for ranking in --stacks --cold; do
		report filled $ranking >text
		has text ' 32.0 MiB +~40.0 MiB +~72.0 MiB +72.0 MiB  in all$' \
			' 0 B +0 B +~24.0 MiB +24.0 MiB +24.0 MiB  none$'
	done
	report filled --maps >text
	has text ' ~72.0 MiB +~40.0 MiB .* in all$'
	report filled --from 0 >text
	has text '^When: +the whole run\.$'
}

test_rows_past_the_top_are_added_up() {
	report known --stacks --top 1 >text
	has text '^ 20.0% +16.0 MiB +112 MiB +128 MiB +128 MiB  2 more'
	fails_with 'top' report known --stacks --top 0
}

test_json_has_rows_and_series() {
	report known --stacks --maps --level 0 --samples --json >json
	true_of json "$matches_its_level" \
		'.stacks.rows[1] | [.name, .symbol, .file, .first_line, .object] ==
			["main;quarter;xmalloc", "quarter", "/src/program.c", 30, "/bin/program"]' \
		'.stacks.rows[1].series == [range(4) | [., (16 | mib)]]' \
		'.maps[0].rows[0] | [.name, .touched_bytes, .resident_bytes, .cold_bytes] ==
			["[anonymous]", (80, 192, 112 | mib)]'
}

test_maps_sets_touched_against_resident() {
	report known --maps >text
	has text '^ +192 MiB +112 MiB +80.0 MiB  \[anonymous\]$'
}

test_flamegraph_takes_folded_stacks() {
	report known --stacks --level 0 --folded >folded
	same "main;all;xmalloc $((64 * mib))
main;quarter;xmalloc $((16 * mib))
main;none;xmalloc 0" "$(<folded)"
	perl $flamegraph --countname bytes folded >svg
	has svg '<title>quarter \(16,777,216 bytes, 20.00%\)' '<title>main \(83,886,080 bytes'
}

test_pprof_opens_the_profile() {
	report known --stacks --pprof >profile
	pprof -top -cum -lines profile >top
	has top '^File: program$' '^Type: touched$' ' 16MB +20.00% +quarter /src/program.c:30$'
	pprof -top -cum -sample_index=cold profile >top
	has top ' 64MB +57.14% +none$'
	report odd --pprof >profile
	pprof -top profile >top
	has top '\[no allocation\]$' '\[cut\]$'
}

test_stacks_that_differ_in_lines_fold_into_one() {
	report odd --folded >folded
	has folded '^main 12288$' '^\[cut\];[^;]* 4096$' '^\[no allocation\];/a_b_ 4096$'
	same 3 "$(wc -l <folded)"
	report odd --stacks --json >json
	true_of json '[through("^main$")[].first_line] == [2, 1]'
}

test_names_stay_text() {
	report odd --stacks --maps >text
	has text '\\033\[2J\\012' '/a;b\\033$' '^ +\[cut\] '
	same 0 "$(grep -c $'\033' text)"
}

test_without_the_module_stacks_have_bytes_allocated() {
	report moduleless --stacks >text
	has text '^Stacks by bytes allocated' '^ 33.3% +1 +64.0 MiB +64.0 MiB  quarter$'
	report moduleless --folded >folded 2>said
	has folded "^main;none;xmalloc $((64 * mib))$"
	has said 'bytes allocated, not touched'
	report moduleless --stacks --json >json
	true_of json '.stacks.rows[0] | [.touched_bytes, .allocated_bytes] == [null, (64 | mib)]'
}

test_what_cannot_be_shown_is_explained() {
	fails_with 'without the module' report moduleless --cold
	fails_with 'without the module' report moduleless --maps
	fails_with 'without the module' report moduleless --maps --json
	fails_with 'no stacks.*--stacks' report stackless --stacks
	fails_with 'only exact levels.*--exact' report sampled --stacks --level 0
	fails_with 'no window of level 5' report known --stacks --level 5
	fails_with 'different formats' report known --folded --pprof
	fails_with 'different formats' report known --folded --json
}

run_tests
