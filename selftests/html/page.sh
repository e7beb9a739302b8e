#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Opens pages in Chromium, with checks.js appended to them and no network.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"

wsetctl=${WSETCTL:-$top/user/wsetctl}
here=$top/selftests/html
# As in checks.js.
markup='<!--<script></script><img src=x onerror="document.title=1"><b>&amp'

# check PAGE FUNCTION
check() {
	{
		echo '<script>'
		cat "$here/checks.js"
		echo "runChecks($2);</script>"
	} | cat "$1" - >checked.html
	# The sandbox refuses to run as root.
	HOME=$PWD timeout 300 chromium-headless-shell --no-sandbox --disable-gpu \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
		--window-size=1200,900 --virtual-time-budget=60000 \
		--dump-dom "file://$PWD/checked.html" >dom.html 2>browser.log
	grep -q '<output>passed</output>' dom.html && return
	grep -o '<output>.*' dom.html || cat browser.log
	return 1
}

test_report() {
	"$here/sample" "$markup"
	"$wsetctl" report a --html page.html
	check page.html checkReport
}

test_diff() {
	"$here/sample" "$markup"
	"$wsetctl" diff --hist --html page.html a b >/dev/null
	check page.html checkDiff
}

test_report_without_the_module() {
	"$here/sample" "$markup"
	"$wsetctl" report bare --html page.html
	check page.html checkBare
}

test_the_heat_map_has_the_twelve_largest_mappings_by_address() {
	"$here/sample" name
	"$wsetctl" report crowded --html page.html
	grep -oP '<script id="data"[^>]*>\K[^<]*' page.html |
		jq -r '.. | objects | select(.bands) | .name' >names
	printf '%s\n' /{4..14} '[heap]' | diff - names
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
