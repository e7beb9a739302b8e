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

	bytes=$(scraped "^wset_$2\{.*\"$parent/$1\",.*level=\"7\"")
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

	stop_damon_stat
	make_cgroups a.scope/inner.scope theirs.scope other
	start_loop 8 16 "$dir/a.scope/inner.scope"
	"${wsetctl[@]}" track --cgroup "$parent/theirs.scope"
	at_end "${wsetctl[*]} untrack --cgroup $parent/theirs.scope"
	start_server --listen 0 --period 200ms --exact \
		--cgroups "$dir/*.scope" --cgroups "$parent/*/*.scope"
	await total_is a.scope working_set_bytes 8
	total_is a.scope cold_lower_bound_bytes 15 >/dev/null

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

test_nested_matches_each_have_their_own_figures() {
	stop_damon_stat
	make_cgroups pod/a pod/b
	start_loop 8 0 "$dir/pod/a"
	"${wsetctl[@]}" track --period 1s $!
	at_end "${wsetctl[*]} untrack $!"
	start_loop 16 0 "$dir/pod/b"
	start_server --listen 0 --period 500ms --exact --nested \
		--cgroups "$parent/pod" --cgroups "$parent/pod/*"
	await total_is pod working_set_bytes 24
	await total_is pod/a working_set_bytes 8
	await total_is pod/b working_set_bytes 16
	same 3 "$(grep -c '^wset_overlapped.* 1$' metrics)"
	same "wset_overlapped{kind=\"cgroup\",cgroup=\"$parent/pod\"} 0" \
		"$(grep '^wset_overlapped.* 0$' metrics)"
	kill "$server"
	wait "$server"
	same '' "$(tracked)"
}

# jq: the loop's 8 MiB, and its own code, data and stack.
is_hot='def is_hot: . >= 2048 and . < 2048 + 64;'

has_windows() {
	"${wsetctl[@]}" series --json "$parent/a" >history
	jq -e ".samples >= $1" history
}

test_a_served_process_is_recorded_and_both_are_as_if_alone() {
	local pid before

	stop_damon_stat
	make_cgroups a
	start_loop 8 16 "$dir/a"
	pid=$!
	start_server --listen 0 --period 1s --exact --cgroups "$parent/*"
	await has_windows 1
	before=$(jq -c '.series[0]' history)
	"${wsetctl[@]}" record -q -o file --stacks --period 20ms --duration 3s -p "$pid"

	"${wsetctl[@]}" report file --stacks --level total --json >recorded
	jq -e "$is_hot"'(.stacks.touched_bytes / 4096 | is_hot) and (.targets[0] |
		.ticks >= 140 and all(.levels[0, 3, 7].pages; .kind == "exact" and
			(.max | is_hot)))' recorded >/dev/null || { cat recorded && false; }

	await has_windows 6
	same "$before" "$(jq -c '.series[0]' history)"
	jq -e "$is_hot"'.series as $all | .dropped == 0 and
		all($all[]; (.pages.value | is_hot) and .pages.kind == "exact") and
		all(range(1; .samples); $all[.].start_ns == $all[. - 1].end_ns)' \
		history >/dev/null || { cat history && false; }
	total_is a working_set_bytes 8 >/dev/null
}

test_a_recorders_cgroup_is_neither_adopted_nor_in_the_way() {
	local recorder

	make_cgroups a
	start_loop 1 0 "$dir/a"
	spawn "${wsetctl[@]}" record -q -o outer --period 2s --cgroup "$parent"
	spawn "${wsetctl[@]}" record -q -o same --period 2s --cgroup "$parent/a"
	recorder=$!
	await test -s outer -a -s same
	start_server --listen 0 --period 500ms --cgroups "$parent/*"
	await scraped '/a",level="0",window="0.5s"'
	same '' "$(grep -v '^#' metrics | cut -d' ' -f1 | sort | uniq -d)"
	grep -q '^wset_overlapped.*/a"} 0' metrics
	grep -q "^wset_overlapped.*$parent\"} 1" metrics
	kill "$server"
	wait "$server"
	same a "$(tracked)"
	kill "$recorder"
	wait "$recorder"
}

test_top_shows_a_real_process() {
	stop_damon_stat
	start_loop 8 24
	"${wsetctl[@]}" track --period 200ms --exact $!
	at_end "${wsetctl[*]} untrack $!"
	start_top 100 30 --level total
	await shows "$! loop [^\n]* 8\.\d\d MiB 3[23]\.\d MiB 7[3-6]% "
	press Enter
	await shows 'rw-p 32.0 MiB 32.0 MiB'
}

test_check_tells_root_from_others() {
	# With compilers to try, it would take long under emulation.
	local check=(env PATH=/nonexistent "${wsetctl[@]}" check)

	"${check[@]}" >/dev/null
	fails_with 'ok +module.*failed +privilege +no CAP_SYS_ADMIN' \
		setpriv --bounding-set -sys_admin "${check[@]}"
}

needs_module
run_tests
