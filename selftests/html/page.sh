#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The page, as checks.js uses it in Chromium.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"

wsetctl=${WSETCTL:-$top/user/wsetctl}
here=$top/selftests/html
# As in checks.js.
markup='<!--<script></script><img src=x onerror="document.title=1"><b>&amp'

test_the_pages_in_a_browser() {
	local name

	"$here/sample" "$markup"
	for name in a bare phased unsure sparse brief; do
		"$wsetctl" report "$name" --html "$name.html"
	done
	"$wsetctl" report a --verbose --html verbose.html
	"$wsetctl" report phased --from 5s --window 20ms --html late.html
	"$wsetctl" diff --hist --html diff.html a b >diff.txt
	"$wsetctl" report phased >phased.txt
	"$wsetctl" report phased --advise >advice.txt
	"$wsetctl" report phased --from 5s --window 20ms --advise >late.txt
	timeout 300 node "$here/checks.js"
}

test_the_heat_map_has_the_twelve_largest_mappings_by_address() {
	"$here/sample" name
	"$wsetctl" report crowded --html page.html
	grep -oP '<script id="data"[^>]*>\K[^<]*' page.html |
		jq -r '.. | objects | select(.bands) | .name' >names
	printf '%s\n' /{4..14} '[heap]' | diff - names
}

test_the_heat_map_counts_copies_and_leaves_out_what_ended_before_the_stretch() {
	"$here/sample" name
	"$wsetctl" report launched --from 100ms --html page.html
	grep -oP '<script id="data"[^>]*>\K[^<]*' page.html |
		jq -r '.. | objects | select(.bands) | "\(.name) \(.copies) \([.bands[].bytes] | add)"' |
		sort >rows
	printf '%s\n' '/lib 2 65536' '[heap] 1 2097152' | sort | diff - rows
}

test_a_failure_spares_the_files() {
	"$here/sample" name
	echo older >page.html
	fails_with absent "$wsetctl" report absent --html page.html
	fails_with 'different formats' "$wsetctl" report a --json --html page.html
	[[ $(<page.html) == older ]]
	fails_with overwrite "$wsetctl" report a --html ./a
	# As from "report --html *.wset".
	cp a other
	fails_with overwrite "$wsetctl" report --html other a
	fails_with overwrite "$wsetctl" diff --html other a a
	fails_with overwrite "$wsetctl" run -o other -- true
	cmp a other
	"$wsetctl" report a --html /dev/stdout | grep -c '^<!DOCTYPE html>' >/dev/null
}

run_tests
