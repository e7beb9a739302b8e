#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Taking the advice lowers the lines that the module measures, as was predicted.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/fields/lib.sh
. "$(dirname "$0")/lib.sh"

objects=8192
# The stack, and the runtime's own variables.
slack=64

# measure LAYOUT: its report goes into the file LAYOUT.
measure() {
	record --period manual -- "$fields/particles-$1"
	report --fields --all --samples --level 0 --json >"$1"
}

# as_predicted LAYOUT PATH: it has the fields and the lines at PATH of the advice.
as_predicted() {
	local predicted measured advised built

	read -r predicted measured advised built < <(jq -rs "
		def layout: [.fields[] | \"\(.name)@\(.offset)\"] | join(\",\");
		(.[0].structs[0] | $2) as \$plan |
		[(\$plan.lines // \$plan.advice.lines_before) * $objects,
		.[1].targets[0].levels[0].series[1].lines.low,
		(\$plan | layout), (.[1].structs[0] | layout)] | @tsv" FIRST "$1")
	echo "$1: $predicted lines predicted, $measured measured"
	same "$built" "$advised"
	((predicted == $3 && measured >= predicted && measured <= predicted + slack))
}

test_lines_fall_as_predicted() {
	stop_damon_stat
	measure FIRST
	measure REORDERED
	measure SPLIT
	as_predicted FIRST . $((4 * objects))
	as_predicted REORDERED .advice.reorder $objects
	as_predicted SPLIT .advice.split $((objects / 2))
}

needs_module
run_tests
