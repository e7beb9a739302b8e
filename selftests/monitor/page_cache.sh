#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The page cache in wsetctl run and serve, against the real module.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

sees_the_cache() {
	[[ $(printf '%s\n' 6.12 "$(uname -r)" | sort -V | head -1) == 6.12 ]]
}

# Sets $file to 4 MiB on a disk.
make_file() {
	file=$(mktemp -p "${WSET_SCRATCH:-/var/tmp}")
	at_end "rm -f $file $file.copy"
	head -c $((4 * mib)) /dev/zero >"$file"
}

# holds JQ-FILTER: of the target in ./report.
holds() {
	jq -e ".targets[0] | $1" report >/dev/null || { cat report && false; }
}

# copy OPTION...: the first 3 MiB of $file, which are 768 pages.
copy() {
	LC_ALL=C "${wsetctl[@]}" run --json -o report --period 200ms "$@" -- \
		dd if="$file" of="$file.copy" bs=256K count=12 status=none
}

# The loader reads a few pages of its own.
test_run_counts_what_is_read_and_written() {
	make_file
	copy
	if sees_the_cache; then
		holds '.levels[7] | (.cache.last | . >= 768 and . < 768 + 16) and
			(.written.last | . >= 768 and . < 768 + 16) and
			.pages_and_cache.last == .pages.last + .cache.last'
	else
		holds '.unseen_reads and .levels[7].cache == null'
	fi
}

# dd has closed its files by the time that the module looks.
test_reads_that_are_not_seen_are_noticed() {
	[[ -e /proc/self/io ]] || skip_test 'the kernel does not count the bytes that a task reads'
	make_file
	copy --no-cache
	holds '.unseen_reads and .levels[7].cache == null and
		any(.notes[]; startswith("Not seen: the page cache"))'
}

test_serve_exports_it() {
	local reader

	make_file
	mkfifo go
	# shellcheck disable=SC2016
	spawn sh -c 'read -r _ <go; cksum "$0" >sum; read -r _ <go' "$file"
	reader=$!
	"${wsetctl[@]}" track --children --period manual $reader
	at_end "${wsetctl[*]} untrack $reader"
	echo >go
	await test -s sum
	"${wsetctl[@]}" tick $reader
	"${wsetctl[@]}" serve --once | grep "pid=\"$reader\"" >metrics
	if sees_the_cache; then
		within 5 "$(grep -oP '^wset_cache_bytes.*level="0".* \K.*' metrics)" \
			$((4 * mib)) || { cat metrics && false; }
	else
		grep -q '^wset_cache_unseen.* 1$' metrics
	fi
}

needs_module
run_tests
