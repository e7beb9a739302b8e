# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the long runs share. Each takes readings, keeps them in build/logs/, and
# then judges them. Source it.

# shellcheck source=selftests/producers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../producers/lib.sh"
# shellcheck source=selftests/fleet/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

readings=$top/build/logs/${0##*/}
most_readings=60

# long_run DEFAULT-SECONDS [SECONDS]: calls measure, and then runs the tests.
long_run() {
	local status

	duration=${2:-$1}
	if (($# > 2)) || [[ ! $duration =~ ^[1-9][0-9]+$ ]]; then
		echo "usage: ${0##*/} [SECONDS]; at least 10, and $1 by default" >&2
		exit 2
	fi
	require_guest
	needs_module
	rm -rf "$readings"
	mkdir -p "$readings"
	(
		set -eo pipefail
		stop_damon_stat_for_good
		cd "$WSET_SCRATCH"
		measure
	)
	status=$?
	((status == 0)) || { echo "Bail out! ${0##*/} could not measure" && exit 1; }
	run_tests
}

# The guest ends with the run.
stop_damon_stat_for_good() {
	! grep -qs Y $damon_stat || echo N >$damon_stat
}

# keep_reading COMMAND...: again and again, until $duration has passed.
keep_reading() {
	local end=$((SECONDS + duration))
	local pause=$(((duration + most_readings - 1) / most_readings))

	while ((SECONDS < end)); do
		sleep $pause
		"$@"
	done
}

# start_node CGROUP
start_node() {
	start_in "$1" node "$fleet/heap.js" "$1.ready"
	wait_until test -s "$1.ready"
	rm "$1.ready"
}

# judge FILE PROGRAM: jq's, on the array of that file's readings. It prints what
# it says, and fails if a check does.
judge() {
	jq -rs -L "$fleet" "include \"readings\"; $2" "$readings/$1" |
		awk '{ print } /^NOT SO/ { failed = 1 } END { exit failed || !NR }'
}
