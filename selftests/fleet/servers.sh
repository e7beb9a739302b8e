#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Real servers, whose processes share buffers. The cgroup's own "shmem" says how
# much shared memory there is, so a page that counted twice would exceed it.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"
# shellcheck source=selftests/fleet/lib.sh
. "$(dirname "$0")/lib.sh"

cgroup=wset-servers

begin_service() {
	data=$WSET_SCRATCH/$cgroup
	mkdir "$cgroups/$cgroup"
	trap '"$wsetctl" untrack "/$cgroup"; remove_cgroup $cgroup; rm -rf "$data"' EXIT
	"$wsetctl" track --period manual --cgroup $cgroup
}

read_figures() {
	"$wsetctl" tick "/$cgroup"
	"$wsetctl" levels --json --processes "/$cgroup" >report.json
	shmem=$(counter $cgroup memory.stat shmem)
	echo "the cgroup's shmem: $shmem"
}

test_the_buffers_of_postgresql_count_once() {
	begin_service
	unpack_database "$data"
	cd "$data" || return
	start_postgres $cgroup "$data"
	# Twice as many blocks as there are buffers, for each of four backends.
	echo 'SELECT sum(abalance) FROM pgbench_accounts WHERE aid > 0' >scan.sql
	"${pgbench_arguments[@]}" -c 4 -t 1 -f scan.sql postgres >/dev/null
	"${pgbench_arguments[@]}" -c 4 -t 5 postgres | grep 'processed: 20/20'
	read_figures
	holds report.json 'split.shared_bytes >= (32 | mib)' \
		"split.shared_bytes <= $shmem + (1 | mib)" \
		'[.members[] | select(total > (16 | mib))] | length >= 4'
}

test_the_zone_of_nginx_counts_once() {
	local padding urls='http://127.0.0.1:8080/[1-128]'

	begin_service
	mkdir "$data"
	printf -v padding '%02000d' 0
	cat >"$data/nginx.conf" <<END
daemon off;
worker_processes 4;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi;
	scgi_temp_path scgi;
	# Each URL's state takes a page of the zone.
	limit_req_zone \$request_uri-$padding$padding zone=urls:8m rate=1000r/s;
	server {
		listen 127.0.0.1:8080 reuseport;
		keepalive_timeout 0;
		location / { limit_req zone=urls burst=100 nodelay; empty_gif; }
	}
}
END
	start_in $cgroup nginx -p "$data" -c nginx.conf -e stderr
	wait_until curl -sf --noproxy '*' -o /dev/null http://127.0.0.1:8080/
	curl -sf --noproxy '*' "$urls" "$urls" "$urls" >/dev/null
	read_figures
	holds report.json '.processes == 5' 'split.shared_bytes >= 128 * 4096' \
		"split.shared_bytes <= $shmem" \
		'[.members[1:][] | select(total > 32 * 4096)] | length == 4'
}

require_guest
needs_module
run_tests
