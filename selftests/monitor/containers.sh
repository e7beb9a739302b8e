#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Units by name, and wsetctl serve inside a container, against real cgroups.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

parent=/wset$$.slice
dir=/sys/fs/cgroup$parent
unit=db$$.service

make_cgroups() {
	mkdir -p "$dir/$unit" "$dir/exporter"
	at_end "find $dir -depth -type d -delete"
}

# contained UNSHARE-OPTIONS SETUP COMMAND...: with a cgroup namespace of its own.
contained() {
	echo $BASHPID >"$dir/exporter/cgroup.procs"
	# shellcheck disable=SC2086
	exec unshare --cgroup --mount $1 sh -c "$2"' && exec "$@"' - "${@:3}"
}

# serves_the_unit UNSHARE-OPTIONS SETUP
serves_the_unit() {
	make_cgroups
	start_loop 1 0 "$dir/$unit"
	spawn contained "$1" "$2" "${wsetctl[@]}" serve --textfile out.prom \
		--interval 200ms --period 1s --cgroups "$parent/*.service"
	await grep -F "wset_processes{kind=\"cgroup\",cgroup=\"$parent/$unit\",unit=\"$unit\"} 1" \
		out.prom
}

test_serve_tracks_the_hosts_cgroups_from_a_private_namespace() {
	serves_the_unit '' true
}

test_serve_prefers_the_hosts_mount_to_the_containers_own() {
	mkdir host
	serves_the_unit '' 'mount --bind /sys/fs/cgroup host &&
		umount /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup'
}

test_serve_says_what_it_lacks_without_the_hosts_pids() {
	make_cgroups
	fails_with 'private cgroup namespace.*hostPID' contained '--pid --fork --mount-proc' \
		true timeout 60 "${wsetctl[@]}" serve --textfile out.prom --cgroups '/*'
}

test_a_unit_names_its_target_even_after_its_cgroup_has_gone() {
	make_cgroups
	"${wsetctl[@]}" track --period 1s "$unit"
	at_end "${wsetctl[*]} untrack $parent/$unit"
	rmdir "$dir/$unit"
	same "$parent/$unit" "$("${wsetctl[@]}" levels --json "$unit" | jq -r '.targets[].cgroup')"
	"${wsetctl[@]}" untrack "$unit"
	fails_with "no running unit or container is called $unit" "${wsetctl[@]}" track "$unit"
}

needs_module
run_tests
