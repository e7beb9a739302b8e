#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wsetctl serve, top and check against the real module and real cgroups.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

parent=/wset-monitor-$$
dir=/sys/fs/cgroup$parent

# total_is CGROUP METRIC LEAST-MIB: the total's figure is that, or under 3 MiB more.
total_is() {
	local bytes

	bytes=$(scraped "^wset_$2\{.*\"$parent/$1\",level=\"7\"")
	echo "$bytes"
	((${bytes##* } >= $3 * mib && ${bytes##* } < ($3 + 3) * mib))
}

tracked() {
	"${wsetctl[@]}" list --json | grep -oP "\"$parent/\K[^\"]*" || :
}

make_cgroups() {
	mkdir "$dir"
	at_end "find $dir -depth -type d -delete"
	echo +memory >"$dir/cgroup.subtree_control"
	(cd "$dir" && mkdir -p "$@")
}

test_containers_come_and_go() {
	local second

	make_cgroups a.scope/inner.scope theirs.scope other
	start_loop 8 16 "$dir/a.scope/inner.scope"
	"${wsetctl[@]}" track --cgroup "$parent/theirs.scope"
	at_end "${wsetctl[*]} untrack --cgroup $parent/theirs.scope"
	start_server --listen 0 --period 200ms --exact \
		--cgroups "$dir/*.scope" --cgroups "$parent/*/*.scope"
	await total_is a.scope working_set_bytes 8
	total_is a.scope cold_lower_bound_bytes 14 >/dev/null

	mkdir "$dir/b.scope"
	await scraped b.scope
	start_loop 4 0 "$dir/b.scope"
	second=$!
	await total_is b.scope working_set_bytes 4
	kill "$second"
	await rmdir "$dir/b.scope"
	await not_scraped 'b.scope|other|inner'

	kill "$server"
	wait "$server"
	same theirs.scope "$(tracked)"
	same 1 "$(grep -c inner.scope server.log)"
}

test_top_shows_a_real_process() {
	start_loop 8 24
	"${wsetctl[@]}" track --period 200ms --exact $!
	at_end "${wsetctl[*]} untrack $!"
	start_top 100 30 --level total
	await shows "$! loop [^\n]* 8\.\d\d MiB 3[23]\.\d MiB >=7[3-6]% "
	press Enter
	await shows 'rw-p 32.0 MiB 32.0 MiB'
}

test_check_tells_root_from_others() {
	"${wsetctl[@]}" check >/dev/null
	fails_with 'ok +module.*failed +privilege +no CAP_SYS_ADMIN' \
		setpriv --bounding-set -sys_admin "${wsetctl[@]}" check
}

needs_module
run_tests
