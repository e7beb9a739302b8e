#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From record --split-huge to report --huge.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/../attribution/lib.sh"

sparse=$(realpath "$(dirname "$0")")/sparse

test_one_page_in_32_is_found_in_its_mapping() {
	local kib

	stop_damon_stat
	coproc looper { exec "$sparse"; }
	# shellcheck disable=SC2154
	trap 'kill $looper_PID' EXIT
	read -r -u "${looper[0]}"
	kib=$(awk '$1 == "AnonHugePages:" { print $2 }' "/proc/$looper_PID/smaps_rollup")
	"$wsetctl" record -q --exact --split-huge --period 250ms --duration 3s \
		-o recording -p "$looper_PID"
	"$wsetctl" report --huge recording
	"$wsetctl" report --huge --json recording >json
	true_of json ".huge.rows[0].huge_bytes / 1024 / $kib | . > 0.9 and . < 1.1" \
		'.huge.rows[0].density | .low <= 1 / 32 and .high >= 1 / 32' \
		'.huge.rows[0].density.value * 32 | . > 0.9 and . < 1.1'
}

needs_module
grep -qsE '\[(always|madvise)\]' /sys/kernel/mm/transparent_hugepage/enabled ||
	skip_all 'needs transparent huge pages'
run_tests
