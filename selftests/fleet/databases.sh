#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Databases that read all of a table once, and then 24 MiB of it over and over,
# through the page cache. PostgreSQL takes long, and needs WSET_SLOW=1.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"
# shellcheck source=selftests/fleet/lib.sh
. "$(dirname "$0")/lib.sh"

cgroup=wset-databases
hot_bytes=$((24 << 20))

# judge FILE: it is the first row, hot in a window and whole in the total.
judge() {
	local path hot total

	"$wsetctl" report --files --top 3 recording
	"$wsetctl" report --files --json recording >report.json
	read -r path hot total < <(jq -r '.files.rows[0] |
		"\(.path) \(.levels[0].touched_bytes) \(.levels[7].touched_bytes)"' report.json)
	echo "$hot bytes in a window, of $hot_bytes; $total in all, of $(stat -c %s "$1")"
	[[ $path == "$1" ]]
	within 10 "$hot" $hot_bytes
	within 10 "$total" "$(stat -c %s "$1")"
}

# A row fills a page of 4 KiB, and SQLite's own cache has 2 MiB.
test_sqlite_has_its_hot_range_under_its_file() {
	data=$WSET_SCRATCH/$cgroup.db
	trap 'rm -f "$data"' EXIT
	sqlite3 "$data" 'PRAGMA page_size = 4096; PRAGMA journal_mode = off;
		PRAGMA synchronous = off;
		CREATE TABLE t AS SELECT zeroblob(3900) AS b FROM generate_series(1, 10240)' >/dev/null
	{
		echo 'SELECT sum(length(b)) FROM t;'
		yes "SELECT sum(length(b)) FROM t WHERE rowid <= $((hot_bytes / 4096));" || :
	} | "$wsetctl" record -q --period 1500ms --duration 6500ms -o recording -- \
		sqlite3 "$data" >/dev/null
	judge "$data"
}

sql() {
	"$postgres_bin/psql" -h 127.0.0.1 -p 5432 -U wset -XAtc "$1" postgres
}

# With 2 MiB of buffers, it reads the range anew each time.
postgresql_has_its_hot_range_under_the_tables_file() {
	local query='SELECT sum(abalance) FROM pgbench_accounts WHERE aid' file last recorder

	data=$WSET_SCRATCH/$cgroup
	mkdir "$cgroups/$cgroup"
	trap 'remove_cgroup $cgroup; rm -rf "$data"' EXIT
	unpack_database "$data"
	cd "$data" || return
	start_postgres $cgroup "$data" -c shared_buffers=2MB
	file=$data/$(sql "SELECT pg_relation_filepath('pgbench_accounts')")
	last=$(sql "SELECT aid FROM pgbench_accounts WHERE ctid = '($((hot_bytes / 8192)),1)'")
	"$wsetctl" record -q --period 2s --cgroup $cgroup -o recording &
	recorder=$!
	wait_until test -s recording
	sql "$query > 0" >/dev/null
	echo "$query < $last" >hot.sql
	"${pgbench_arguments[@]}" -T 14 -f hot.sql postgres | grep processed
	kill $recorder
	wait $recorder
	judge "$file"
}

if [[ ${WSET_SLOW-} ]]; then
	test_postgresql() { postgresql_has_its_hot_range_under_the_tables_file; }
fi

require_guest
needs_module
[[ $(printf '%s\n' 6.12 "$(uname -r)" | sort -V | head -n 1) == 6.12 ]] ||
	skip_all 'the page cache is seen from Linux 6.12 on'
run_tests
