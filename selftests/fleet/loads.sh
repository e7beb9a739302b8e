# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# The services that the benchmarks size. Source it after lib.sh.
#
# Each has NAME_start and NAME_load, and may have NAME_warm_up and NAME_stop. They
# run in $cgroup and in $work, and a step fails if it takes over $allowed seconds.

cgroup=wset-bench
redis=(-h 127.0.0.1 -p 6379)

# hook NAME [ARGUMENT...]: of $service, if it has one.
hook() {
	! declare -F "${service}_$1" >/dev/null || "${service}_$1" "${@:2}"
}

enter_work() {
	work=$(mktemp -d -p "$WSET_SCRATCH")
	chmod 755 "$work"
	cd "$work" || return
}

stop_service() {
	echo max | tee "$cgroups/$cgroup"/memory.{high,max} >/dev/null
	is_empty $cgroup || hook stop
	remove_cgroup $cgroup
}

bounded() {
	timeout -k 1 "$allowed" "$@" >/dev/null
}

refaults() {
	echo $(($(counter $cgroup memory.stat workingset_refault_anon) +
		$(counter $cgroup memory.stat workingset_refault_file)))
}

# Sets $refaulted and $load_ms.
measure_load() {
	local before began=${EPOCHREALTIME/./} status=0

	before=$(refaults)
	"${service}_load" || status=$?
	refaulted=$(($(refaults) - before))
	load_ms=$(((${EPOCHREALTIME/./} - began) / 1000))
	return $status
}

# record_load PERIOD TIMES: into ./recording.
record_load() {
	local recorder round

	rm -f recording
	"$wsetctl" record -q -o recording --period "$1" --cgroup $cgroup &
	recorder=$!
	wait_until test -s recording
	for ((round = 0; round < $2; round++)); do
		measure_load
	done
	kill $recorder
	wait $recorder
}

# So that the new cgroup pays for all of the data's page cache itself.
drop_from_cache() {
	sync -f "$1"
	find "$1" -type f -size +256k -exec dd if={} iflag=nocache count=0 status=none \;
}

# serve COMMAND...: one that answers each line that it is asked with a line.
serve() {
	rm -f questions answers
	mkfifo questions answers
	exec 8<>questions
	start_in $cgroup sh -c 'exec "$@" <questions >answers' - "$@"
	exec 9<answers
}

await_answer() {
	read -r -t "$allowed" -u 9
}

ask() {
	echo "$1" >&8
	await_answer
}

# 32 MiB of buffers over a table of 65 MiB, which it reads with read().
postgres_start() {
	[[ -d $work/data ]] || unpack_database "$work/data"
	rm -f "$work/data/postmaster.pid"
	drop_from_cache "$work/data"
	start_postgres $cgroup "$work/data" "$@"
}

postgres_warm_up() {
	echo 'SELECT sum(abalance) FROM pgbench_accounts WHERE aid > 0' >scan.sql
	bounded "${pgbench_arguments[@]}" -f scan.sql -t 1 postgres
}

postgres_load() {
	cat >range.sql <<'END'
\set aid random(1, 99500)
SELECT sum(abalance) FROM pgbench_accounts WHERE aid BETWEEN :aid AND :aid + 500
END
	bounded "${pgbench_arguments[@]}" -c 2 -t 150 --random-seed=1 \
		-f range.sql@9 -b tpcb-like@1 postgres
}

postgres_stop() {
	local pid

	read -r pid <"$work/data/postmaster.pid"
	kill -INT "$pid"
	wait_until is_empty $cgroup
}

redis_call() {
	bounded redis-cli "${redis[@]}" -e "$@"
}

# 32 MiB that nobody asks for, and 64 MiB that are all in use.
redis_start() {
	start_in $cgroup redis-server --bind 127.0.0.1 --port 6379 --save '' \
		--dir "$work" --logfile log --enable-debug-command local
	wait_until redis_call ping 2>/dev/null
	redis_call debug populate 8192 cold 4000 &&
		redis_call debug populate 16384 hot 4000
}

redis_warm_up() {
	redis_load
}

# Each hot key twice, in a scattered order.
redis_load() {
	redis_call -r 2 eval 'for n = 0, 16383 do
		redis.call("getrange", "hot:" .. n * 7919 % 16384, 0, 7) end' 0
}

# A row fills a page. It scans all 157 MiB once, and then asks for the first 24.
make_table() {
	[[ -f table.db ]] || sqlite3 table.db 'PRAGMA page_size = 4096;
		PRAGMA journal_mode = off; PRAGMA synchronous = off; CREATE TABLE t AS
		SELECT zeroblob(3900) AS b FROM generate_series(1, 40000)' >/dev/null
}

sqlite_start() {
	make_table
	drop_from_cache table.db
	serve sqlite3 table.db
}

sqlite_warm_up() {
	ask 'SELECT sum(length(b)) FROM t;' && sqlite_load && sqlite_load
}

sqlite_load() {
	ask 'SELECT sum((SELECT length(b) FROM t WHERE rowid = 1 + abs(random() / 2 + value) % 6144)) FROM generate_series(1, 12288);'
}

# The same, but for the recording another cgroup has written the file, and pays for it.
copied_start() {
	[[ ! -f table.db ]] || drop_from_cache table.db
	make_table
	serve sqlite3 table.db
}

copied_warm_up() { sqlite_warm_up; }
copied_load() { sqlite_load; }

crew_start() { serve "$fleet/crew" "$1" && await_answer && crew_load; }
crew_load() { ask go; }
spike_start() { crew_start spike; }
spike_load() { crew_load; }
lazy_start() { crew_start lazy; }
lazy_load() { crew_load; }
burst_start() { crew_start lazy-at-once; }
burst_load() { crew_load; }
hugetlb_load() { crew_load; }

hugetlb_start() {
	mount -o remount,memory_hugetlb_accounting "$cgroups"
	echo 16 >/proc/sys/vm/nr_hugepages
	crew_start hugetlb
}

jvm_start() {
	serve java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xmx256m \
		-cp "$fleet" Heap && await_answer
}

jvm_warm_up() { ask go; }

# The recording lies between two full collections; a trial has one.
jvm_load() {
	if [[ $(<"$cgroups/$cgroup/memory.max") == max ]]; then ask go; else ask collect; fi
}
