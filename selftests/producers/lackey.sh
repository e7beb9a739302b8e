#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Totals agree with an independent trace. The benchmark checks larger programs.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/lib.sh"

export LC_ALL=C

tool_agrees() {
	local hinted traced

	hinted=$(tool_lines "$@")
	traced=$(traced_lines "$@")
	echo "$hinted lines by the tool, $traced by lackey"
	within 1 "$hinted" "$traced"
}

test_the_tool_on_sort() {
	tool_agrees sort "$top/COPYING"
}

test_the_tool_on_gzip() {
	head -c 3000 "$top/COPYING" >text
	tool_agrees gzip -c text
}

test_the_plugin_on_cxx() {
	local level hinted traced

	head -c 6000 "$top/COPYING" >text
	c++ -O2 -o plain "$producers/samples/words.cc"
	./plain <text >expected
	traced=$(traced_heap_lines ./plain <text)
	for level in -O0 '-O3 -flto'; do
		# shellcheck disable=SC2086
		build c++ $level -o rebuilt "$producers/samples/words.cc"
		./rebuilt <text | cmp - expected
		hinted=$(plugin_lines ./rebuilt <text)
		echo "$hinted lines by the plugin at $level, $traced by lackey"
		within 5 "$hinted" "$traced"
	done
}

run_tests
