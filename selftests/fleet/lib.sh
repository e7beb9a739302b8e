# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts that run whole services share. Source it.

fleet=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
wsetctl=${WSETCTL:-${fleet%/*/*}/user/wsetctl}
postgres_bin=$(dirname /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
cgroups=/sys/fs/cgroup
wait_seconds=120

# PostgreSQL refuses to run as root.
unprivileged=(env)
((EUID != 0)) || unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

# The servers take fixed ports, which only a guest is sure to have free.
require_guest() {
	[[ ${WSET_DISPOSABLE:-} ]] && return
	echo "${0##*/}: this starts servers; run it through selftests/guest/run" >&2
	exit 2
}

wait_until() {
	local deadline=$((SECONDS + wait_seconds))

	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up on: $*" && return 1; }
		sleep 0.1
	done
}

# holds FILE CONDITION...: each is true of the first target, in jq's language.
holds() {
	local condition program='def mib: . * 1048576;
		def near(size; slack): . >= (size | mib) and . <= (size + slack | mib);
		def total: .levels[7].pages.last * 4096;
		def split: .levels[7];
		.targets[0] | ({comm, processes, total: total} +
			(split | {anonymous_bytes, file_bytes, shared_bytes}) +
			{members: [.members[]? | "\(.comm) \(total)"]} | tojson)'

	for condition in "${@:2}"; do
		program+=", if $condition then empty else error(\"not so: \" +
			\"${condition//\"/\\\"}\") end"
	done
	jq -r "$program" "$1"
}

# counter CGROUP FILE KEY
counter() {
	local key value

	while read -r key value; do
		[[ $key != "$3" ]] || echo "$value"
	done <"$cgroups/$1/$2"
}

# start_in CGROUP COMMAND...: in the background.
start_in() {
	(echo 0 >"$cgroups/$1/cgroup.procs" && exec "${@:2}") &
	disown
}

is_empty() {
	[[ $(counter "$1" cgroup.events populated) == 0 ]]
}

remove_cgroup() {
	echo 1 >"$cgroups/$1/cgroup.kill"
	wait_until is_empty "$1"
	rmdir "$cgroups/$1"
}

# unpack_database DIRECTORY
unpack_database() {
	mkdir -m 700 "$1"
	chown nobody "$1"
	"${unprivileged[@]}" tar --zstd -xm -C "$1" <"$fleet/database.tar.zst"
}

postgres_is_ready() {
	grep -qs ^ready "$1/postmaster.pid"
}

# start_postgres CGROUP DIRECTORY [OPTION...]: by default with 32 MiB of buffers,
# half of the table.
start_postgres() {
	start_in "$1" "${unprivileged[@]}" "$postgres_bin/postgres" -D "$2" \
		-h 127.0.0.1 -p 5432 -k '' -c shared_buffers=32MB -c jit=off \
		-c autovacuum=off -c fsync=off -c max_connections=10 \
		-c enable_seqscan=off -c enable_bitmapscan=off \
		-c max_parallel_workers_per_gather=0 -c log_min_messages=fatal "${@:3}"
	wait_until postgres_is_ready "$2"
}

pgbench_arguments=("$postgres_bin/pgbench" -h 127.0.0.1 -p 5432 -U wset -n)
