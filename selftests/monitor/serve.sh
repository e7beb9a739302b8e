#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wsetctl serve. What it does with cgroups is in services.sh.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

# has LINE...: ./metrics has each.
has() {
	local line

	for line; do
		grep -qxF "$line" metrics || { echo "missing: $line" && return 1; }
	done
}

once() {
	"${wsetctl[@]}" serve --once >metrics
}

test_figures_and_their_bounds() {
	local db='kind="process",pid="10",comm="db"' level='level="3",window="1.28s"'
	local thin='kind="process",pid="20",comm="thin"'
	local low='kind="process",pid="30",comm="low"'

	use_fake_module
	fake_target 1 10 process 100 29 exact db
	fake_target 2 20 process 100 29 sampled thin
	fake_target 3 30 process 100 29 disturbed low
	fake_target 4 40 process 8 29 exact shrunk
	fake_target 5 0 cgroup 100 29 exact /a/b
	fake_target 6 60 process 100 29 reader sql
	fake_target 7 70 process 100 29 split kv
	once
	check_metrics metrics
	has 'wset_up 1' 'wset_module_refused_allocations_total 7' \
		"wset_working_set_bytes{$db,$level} $((32 * mib))" \
		"wset_working_set_bytes{$db,level=\"7\",window=\"total\"} $((36 * mib))" \
		"wset_working_set_peak_bytes{$db,$level} $((42 * mib))" \
		"wset_cold_lower_bound_bytes{$db,$level} $((68 * mib))" \
		"wset_live_bytes{$db,$level} $((32 * mib))" \
		"wset_live_upper_bound_bytes{$thin,$level} $((33 * mib))" \
		"wset_excluded_bytes{$db} 8192" \
		"wset_resident_bytes{$db} $((100 * mib))" \
		"wset_ticks_total{$db} 500" "wset_missed_ticks_total{$db} 3" \
		"wset_scan_seconds_total{$db} 1.25" \
		"wset_fork_seconds_total{$db} 0.5" "wset_exit_seconds_total{$db} 2" \
		"wset_working_set_lower_bound_bytes{$thin,$level} $((31 * mib))" \
		"wset_working_set_upper_bound_bytes{$thin,$level} $((33 * mib))" \
		"wset_cold_lower_bound_bytes{$thin,$level} $((67 * mib))" \
		"wset_working_set_upper_bound_bytes{$low,$level} +Inf" \
		"wset_cold_lower_bound_bytes{kind=\"process\",pid=\"40\",comm=\"shrunk\",$level} 0" \
		"wset_working_set_by_type_bytes{kind=\"cgroup\",cgroup=\"/a/b\",$level,type=\"anonymous\"} $((29 * mib))"
	fails_with '' grep -E 'cold.*"low"|level="6"' metrics

	# The manual lists exactly the metrics that there are.
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	same "$(sed -E 's/^\| `(\w+)_bytes` .* yes \|$/& `\1_lower_bound_bytes` `\1_upper_bound_bytes`/' \
		"$top/docs/reference/monitoring.md" | grep '^| `wset_' | grep -oP '`\Kwset_\w+' | sort)" \
		"$(grep -oP '^# TYPE \K\w+' metrics | sort)"
}

test_the_page_cache_and_split_huge_pages() {
	local name level='level="3",window="1.28s"'
	local -A of

	use_fake_module
	for name in 1:reader 2:tmpfs 3:blind 4:split; do
		fake_target "${name%:*}" 9 process 100 29 "${name#*:}" "${name#*:}"
		of[${name#*:}]="kind=\"process\",pid=\"9\",comm=\"${name#*:}\""
	done
	once
	has "wset_working_set_bytes{${of[reader]},$level} $((32 * mib))" \
		"wset_cache_bytes{${of[reader]},$level} $((40 * mib))" \
		"wset_cache_upper_bound_bytes{${of[reader]},$level} $((40 * mib))" \
		"wset_cache_peak_bytes{${of[reader]},$level} $((50 * mib))" \
		"wset_working_set_and_cache_bytes{${of[reader]},$level} $((72 * mib))" \
		"wset_working_set_and_cache_peak_bytes{${of[reader]},$level} $((92 * mib))" \
		"wset_written_bytes{${of[reader]},$level} $((5 * mib))" \
		"wset_cache_unseen{${of[reader]}} 0" \
		"wset_cache_upper_bound_bytes{${of[tmpfs]},$level} +Inf" \
		"wset_cache_unseen{${of[tmpfs]}} 1" "wset_cache_unseen{${of[blind]}} 1" \
		"wset_used_lower_bound_bytes{${of[split]},$level} $((3 * mib))" \
		"wset_used_bytes{${of[split]},$level} $((4 * mib))" \
		"wset_used_upper_bound_bytes{${of[split]},$level} $((5 * mib))"
	fails_with '' grep -E 'cache.*bytes.*"blind"|used.*"reader"' metrics
}

test_idle_ages_are_a_histogram_of_bytes() {
	local db='kind="process",pid="10",comm="db"' thin='kind="process",pid="20",comm="thin"'

	use_fake_module
	fake_target 1 10 process 100 29 exact db
	fake_target 2 20 process 100 29 sampled thin
	fake_target 3 30 process 100 29 blind old
	once
	check_metrics metrics
	has "wset_idle_age_seconds_bucket{$db,le=\"1\"} $((10 * mib))" \
		"wset_idle_age_seconds_bucket{$db,le=\"86400\"} $((70 * mib))" \
		"wset_idle_age_seconds_bucket{$db,le=\"+Inf\"} $((100 * mib))" \
		"wset_idle_age_seconds_count{$db} $((100 * mib))" \
		"wset_idle_lower_bound_bytes{$db,age_seconds=\"60\"} $((60 * mib))" \
		"wset_idle_lower_bound_bytes{$thin,age_seconds=\"60\"} $((59 * mib))" \
		'wset_processes{kind="process",pid="30",comm="old"} 1'
	fails_with '' grep -E 'age_seconds="600"|idle.*"old"' metrics

	"${wsetctl[@]}" levels | grep -E '^ +1 min +60.0 MiB +60.0 MiB$'
	same "$("${wsetctl[@]}" levels --json | jq -c '.targets[1].idle.ages[4:]')" \
		'[{"age_ns":60000000000,"pages":{"kind":"estimate","value":15360,"low":15104,"high":15616,"may_be_low":false}}]'
}

test_an_older_module_refuses_the_new_options() {
	use_fake_module
	fails_with 'older than wsetctl, and has no --no-cache' "${wsetctl[@]}" track --no-cache 1
	fails_with 'has no --no-cache' "${wsetctl[@]}" track --no-cache /
}

test_names_stay_text_and_series_stay_unique() {
	use_fake_module
	fake_target 1 10 process 1 1 exact $'a"} 1\n\\\e\xff'
	fake_target 2 20 process 1 1 exact twin
	fake_target 3 20 process 2 1 exact twin
	once
	check_metrics metrics
	has 'wset_processes{kind="process",pid="10",comm="a\"} 1\n\\��"} 1'
	same "wset_resident_bytes{kind=\"process\",pid=\"20\",comm=\"twin\"} $((2 * mib))" \
		"$(grep 'resident.*twin' metrics)"
}

# labelled CGROUP LABELS: on the node in ./node, it has just those after its path.
labelled() {
	fake_target 1 0 cgroup 1 1 exact "$1"
	"${wsetctl[@]}" serve --once --node-root node >metrics
	same "wset_processes{kind=\"cgroup\",cgroup=\"$1\"${2:+,$2}} 1" \
		"$(grep '^wset_processes' metrics)"
}

test_pods_containers_and_units_are_named_by_the_nodes_files() {
	local uid=0f5e7a52-1b2c-4d3e-8f90-a1b2c3d4e5f6 id pause own long slice runtime
	local pod='namespace="shop",pod="web-0"' app='container="side-car"'

	id=$(printf 'a%063d' 1) pause=$(printf 'b%063d' 2) own=$(printf 'c%063d' 3)
	long=$(printf 'p%.0s' {1..220})
	slice=kubepods-burstable-pod${uid//-/_}.slice
	mkdir -p node/var/log/{containers,pods/{shop_web-0_$uid,junk}} \
		"node/var/lib/docker/containers/$own"
	ln -s gone "node/var/log/containers/web-0_shop_side-car-$id.log"
	echo '{"Name": "/my\"db"}' >"node/var/lib/docker/containers/$own/config.v2.json"
	use_fake_module

	for runtime in cri-containerd crio docker; do
		labelled "/kubepods.slice/kubepods-burstable.slice/$slice/$runtime-$id.scope" \
			"$pod,$app,unit=\"$runtime-$id.scope\""
	done
	labelled "/kubepods.slice/kubepods-burstable.slice/$slice" "$pod,unit=\"$slice\""
	labelled "/system.slice/containerd.service/$slice:cri-containerd:$id" \
		"$pod,$app,unit=\"containerd.service\""
	labelled "/kubepods/burstable/pod$uid/$id" "$pod,$app"
	labelled "/kubepods/pod$uid/crio-$id/container" "$pod,$app"
	labelled "/kubepods/pod$uid/crio-conmon-$id" "$pod"
	labelled "/kubepods/pod$uid/$pause" "$pod"
	labelled "/docker/$own/kubepods/pod$uid" "$pod"
	labelled "/docker/$pause" ''
	labelled "/docker/$own" 'container="my\"db"'
	labelled "/system.slice/docker-$own.scope" \
		"container=\"my\\\"db\",unit=\"docker-$own.scope\""
	labelled /system.slice/db.service/worker 'unit="db.service"'
	# The kubelet cuts a name to 255 bytes, and the ID with it.
	touch "node/var/log/containers/${long}_n_c-${pause:0:26}.log"
	labelled "/kubepods/pod$uid/$pause" "namespace=\"n\",pod=\"$long\",container=\"c\""
	check_metrics metrics
	fails_with 'is not a directory' "${wsetctl[@]}" serve --once --node-root none
}

test_a_name_finds_the_target_that_is_not_owned() {
	use_fake_module
	fake_target 1 0 cgroup 1 10 exact /a
	fake_target 2 0 +cgroup 1 20 exact /a
	fake_target 3 0 +cgroup 1 30 exact /b
	fake_target 4 0 +cgroup 1 40 exact /b
	fake_target 5 9 process 1 50 exact db
	fake_target 6 9 +process 1 60 exact db
	once
	same "$(printf '%s\n' $((10 * mib)) $((40 * mib)) $((50 * mib)))" \
		"$(grep -oP '^wset_working_set_bytes.*level="0".* \K.*' metrics | sort)"
	same '1 4' "$("${wsetctl[@]}" levels --json /a /b | jq '.targets[].id' | xargs)"
	same '5 4 1' "$("${wsetctl[@]}" top --json | jq '.targets[].id' | xargs)"
	same '2 3 4 6' "$("${wsetctl[@]}" list | grep -oP '\[owned, ID \K\d+' | xargs)"
}

# overlapped VALUE: the names of the targets that have it.
overlapped() {
	grep -oP "^wset_overlapped.*=\"\K[^\"]*(?=\"} $1$)" metrics | sort | xargs
}

test_the_targets_that_count_have_no_process_in_common() {
	use_fake_module
	fake_target 1 10 process 1 1 exact inside
	fake_target 2 10 cgroup 1 1 exact /pod/a
	fake_target 3 10 cgroup 1 1 exact /pod
	fake_target 4 20 cgroup 1 1 exact /pod2
	fake_target 5 30 process 1 1 exact leaf
	fake_target 6 30 tree 1 1 exact tree
	fake_target 7 40 process 1 1 exact alone
	fake_target 8 0 +cgroup 1 1 exact /
	fake_target 9 50 +process 1 1 exact recorded
	once
	same '/pod /pod2 alone recorded tree' "$(overlapped 0)"
	same '/ /pod/a inside leaf' "$(overlapped 1)"
	rm module/[15679]
	fake_target 8 0 cgroup 1 1 exact /
	once
	same / "$(overlapped 0)"
}

test_http() {
	use_fake_module
	fake_target 1 10 process 100 29 exact db
	start_server --listen 0
	[[ $url == http://127.0.0.1:*/metrics ]]
	scraped 'comm="db"' >/dev/null
	fetch --head "$url" | grep -q '^Content-Type: text/plain; version=0.0.4'
	same 404 "$(fetch -o /dev/null -w '%{http_code}' "$url/more")"
	same 405 "$(fetch -o /dev/null -w '%{http_code}' --data x "$url")"
	url=${url#http://}
	fails_with 'already in use; choose another --listen' \
		"${wsetctl[@]}" serve --listen "${url%/*}"
	kill "$server"
	wait "$server"
}

test_series_end_with_their_target_or_the_module() {
	use_fake_module
	fake_target 1 10 process 100 29 exact db
	start_server --listen 0
	await scraped 'comm="db"'
	fake_target 1 10 exited 100 29 exact db
	not_scraped 'comm="db"' >/dev/null
	rm module/version
	scraped '^wset_up 0' >/dev/null
	same 'wset_up 0' "$(grep -v '^#' metrics)"
	echo 1 >module/version
	scraped '^wset_up 1' >/dev/null
}

test_a_textfile_is_replaced_whole() {
	use_fake_module
	fake_target 1 10 process 100 29 exact old
	mkdir out
	spawn "${wsetctl[@]}" serve --textfile out --interval 50ms 2>log
	await test -e out/wset.prom
	# A reader that has it open keeps all of the old one.
	exec 3<out/wset.prom
	fake_target 1 10 process 100 29 exact new
	await grep new out/wset.prom
	cat <&3 >metrics
	has 'wset_processes{kind="process",pid="10",comm="old"} 1' \
		'wset_module_refused_allocations_total 7'
	kill $!
	wait $!
	same "$(printf '%o' $((0644 & ~$(umask)))) out/wset.prom" "$(stat -c '%a %n' out/*)"
	same '' "$(<log)"
}

test_bad_input_is_refused_and_loses_nothing() {
	local address

	use_fake_module
	for address in '' 65536 a:b ::1 1:2:3 http://x:1; do
		fails_with 'is not an address' "${wsetctl[@]}" serve --listen "$address"
	done
	fails_with 'are for --cgroups' "${wsetctl[@]}" serve --period 1s
	fails_with 'is for --cgroups' "${wsetctl[@]}" serve --nested
	fails_with 'cannot go with' "${wsetctl[@]}" serve --once --cgroups '/*'
	fails_with 'is empty' "${wsetctl[@]}" serve --cgroups ' '
	fails_with 'cannot write no/x.prom' "${wsetctl[@]}" serve --textfile no/x.prom
	mkfifo pipe
	fails_with 'special file' "${wsetctl[@]}" serve --textfile pipe
	test -p pipe
	echo older >x.prom
	rm module/version
	fails_with 'not loaded' "${wsetctl[@]}" serve --once --textfile x.prom
	same older "$(<x.prom)"
}

test_check_finds_a_module_missing_or_of_another_abi() {
	local module='.checks[] | select(.name == "module") | .status + ": " + .message'

	use_fake_module
	same 'ok: loaded, with netlink ABI 1' "$("${wsetctl[@]}" check --json | jq -r "$module")"
	echo 2 >module/version
	fails_with 'failed +module +loaded, but of another ABI.*rmmod' "${wsetctl[@]}" check
	rm module/version
	fails_with '"ready": false.*"module", "status": "failed"' "${wsetctl[@]}" check --json
}

run_tests
