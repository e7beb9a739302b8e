#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The gate on real recordings, made as nobody; and the manual's recipe for CI.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/engines/lib.sh
. "$(dirname "$0")/../engines/lib.sh"

make_stage
install -m 755 "$top/selftests/diff/phased" "$stage"

# record FILE ARGUMENT...
record() {
	unprivileged wsetctl record -q -o "$@"
}

# outcome EXPECTED A B
outcome() {
	unprivileged wsetctl diff --json --fail-over 5% "$2" "$3" >verdict || (($? == 1))
	is "\"$1\"" .gate.outcome verdict || { jq -r '.summary[]' verdict && false; }
}

# app SIDE ARGUMENT...: a build, as the recipe expects one.
app() {
	mkdir -p "$1"
	printf '#!/bin/sh\nexec phased %s\n' "${*:2}" >"$1/app"
	chmod -R a+rx "$1"
}

# The first block of shell under that heading, as it stands.
recipe() {
	rm -f comment.md
	unprivileged env -u GITHUB_STEP_SUMMARY sh -ec "$(awk '/^## In CI/ { found = 1 }
		found && /^```$/ { exit } inside { print }
		found && /^```sh$/ { inside = 1 }' "$top/docs/reference/diff.md")"
}

# The start-up sets the total, so only the windows can tell.
test_the_recipe_passes_and_fails() {
	local status=0

	app base 32768 8192 600
	app head 32768 8192 600
	recipe
	has '^### Working set: gate passed' comment.md
	app head 32768 9012 600
	recipe || status=$?
	((status == 1))
	has '^### Working set: gate failed.*\(8\.0[0-9] MiB to 8\.8[0-9] MiB' comment.md
}

test_four_times_the_data_in_a_short_run_fails() {
	local engine

	for engine in --engine=proc '--engine=hints --lines'; do
		# shellcheck disable=SC2086
		record small $engine --period 60s -- phased 4096 4096 1
		# shellcheck disable=SC2086
		record large $engine --period 60s -- phased 16384 16384 1
		outcome failed small large
		outcome passed large small
		cp small "small${engine%% *}"
	done
	outcome undecided small--engine=proc small--engine=hints
	has 'same engine' verdict
}

test_stacks_on_one_side_are_no_growth() {
	record plain --lines --tick-instructions 100000 -- phased 512 512 2000
	record stacks --lines --tick-instructions 100000 --stacks -- phased 512 512 2000
	outcome passed plain stacks
	outcome passed stacks plain
	record grown --lines --tick-instructions 100000 --stacks -- phased 4096 4096 250
	outcome failed plain grown
	record plain --engine proc --period 60s -- phased 512 512 2000
	record stacks --engine proc --period 60s --stacks -- phased 512 512 2000
	outcome passed plain stacks
}

test_a_truncated_recording_is_undecided() {
	record whole --lines --tick-instructions 100000 -- phased 512 512 2000
	head -c -1 whole >truncated
	chmod a+r truncated
	outcome undecided whole truncated
	has 'truncated was cut short' verdict
}

run_tests
