#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The hints engine beside the module, on real programs under Valgrind.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/engines/lib.sh
. "$(dirname "$0")/lib.sh"

needs_module

# totals ENGINE COMMAND...: its pages and its lines. Both engines count a lone
# process by address; the module would add a group's replaced pages.
totals() {
	"$top/user/wsetctl" run --engine "$1" --lines --exact --no-huge-pages \
		--no-children --period 200ms --json -o "$1.json" -- "${@:2}" >/dev/null
	jq -r '.targets[0].levels[7] | "\(.pages.last) \(.lines.last)"' "$1.json"
}

agree() {
	local module hints

	stop_damon_stat
	read -ra module < <(totals module "$@")
	read -ra hints < <(totals hints "$@")
	echo "pages and lines: ${module[*]} by the module, ${hints[*]} by hints"
	is '"module"' '.targets[0].engine' module.json
	is '"hints"' '.targets[0].engine' hints.json
	within 1 "${hints[0]}" "${module[0]}"
	within 1 "${hints[1]}" "${module[1]}"
}

test_sqlite3() {
	sql 10000
	agree "${sql[@]}"
}

test_xz() {
	seq 20000 >numbers
	agree xz -6 -T1 -c numbers
}

run_tests
