#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The pages of the guide that need no module, and the page of JSON keys.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/guide/lib.sh
. "$(dirname "$0")/lib.sh"

# By its manual, bzip2 unpacks in 100 kB and 4 bytes for each of a block's.
test_fit_a_cache() {
	follow fit-a-cache
	says_between 3.43 3.70 'total \K[\d.]+(?= MiB)'
	says_between 390 650 'total \K\d+(?= KiB)'
}

# 250 more pages of 4 KiB, each with a header in SQLite's cache.
test_gate_a_build() {
	follow gate-a-build
	says 'Gate failed.* exit status 1 '
	says_between 0.97 1.12 'What it needs grew by \K[\d.]+(?= MiB)'
	says 'mostly in sqlite3BtreeInsert'
	wsetctl diff --json base.wset head.wset | jq -e '.levels[] |
		select(.name == "total").difference / 4096 | . >= 250 and . <= 285'

	keys_are_documented diff base.wset head.wset --fail-over 5% --hist --curve
	keys_are_documented report head.wset --stacks --maps --idle --curve \
		--limit 70% --stats --steady
}

test_the_other_keys_are_documented() {
	build gcc -O2 -fplugin-arg-wset-fields -o particles \
		"$top/selftests/fields/samples/particles.c"
	wsetctl record -q --sizes -o counts.wset -- ./particles >/dev/null
	keys_are_documented report counts.wset --fields --sizes
	keys_are_documented report "$top/selftests/recording/files.wset" --files --huge
	keys_are_documented run --engine proc --samples --processes -o /dev/stdout -- sleep 0.1
	keys_are_documented check

	use_fake_module
	fake_target 1 10 tree 100 7 reader sql
	keys_are_documented series 10
	fake_target 2 20 process 100 17 split kv
	keys_are_documented levels --processes
	keys_are_documented list
	keys_are_documented top
}

run_tests
