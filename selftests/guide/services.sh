#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The pages of the guide that need the module.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/guide/lib.sh
. "$(dirname "$0")/lib.sh"

needs_module
[[ ${WSET_DISPOSABLE-} ]] || skip_all "takes a fixed port and cgroups: run it in a guest"
# wset does not see reads of tmpfs.
export TMPDIR=$WSET_SCRATCH

# It reads 16 MiB of a file of 64. SQLite and the kernel take a few more.
test_size_a_container() {
	stop_damon_stat
	follow size-a-container
	says_between 64 80 'memory.current peaked at \K[\d.]+(?= MiB)'
	says_between 16 30 '= Sum [\d.]+ MiB \K[\d.]+(?= MiB)'
	says 'Under a limit of 12.0 MiB.* pages would refault'

	keys_are_documented report shop.wset --advise
}

# It reads 4 MiB; and 2^28 bits are 32 MiB.
test_find_cold_memory() {
	stop_damon_stat
	follow find-cold-memory
	says_between 4 8 'Needs: \D*\K[\d.]+(?= MiB)'
	says_between 31.9 32.1 'Whose: about \K[\d.]+(?= MiB)'
	says setbitCommand
}

# Redis's own busy memory is in a few huge pages, which count whole.
test_monitor_a_fleet() {
	stop_damon_stat
	follow monitor-a-fleet
	says_between $((16 * mib)) $((24 * mib)) 'live_bytes\S*/busy\S* \K\d+'
	says_between 0 $((12 * mib)) 'live_bytes\S*/idle\S* \K\d+'
	says_between $((16 * mib)) $((40 * mib)) 'cold_\S*/idle\S* \K\d+'
}

run_tests
