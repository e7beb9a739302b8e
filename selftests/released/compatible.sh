#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What was released gets known answers from today's module. Two windows of sweep
# differ in its array alone, so their difference is exact.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"

here=${producers%/*}/released
released=$here/wsetctl
today=${WSETCTL:-$top/user/wsetctl}
cgroup=/sys/fs/cgroup/wset-released-$$

# holds FILE CONDITION...: each is true of the first target, in jq's language.
# A static program's own code, data and stack are under 256 pages.
holds() {
	local condition program='def total: .levels[7].pages.last;
		def above(least; own): . >= least and . < least + own;
		.targets[0] | empty'

	for condition in "${@:2}"; do
		program+=", if $condition then empty else
			error(\"not so: ${condition//\"/\\\"}\") end"
	done
	jq "$program" "$1" || { cat "$1" && false; }
}

# start PROGRAM: its PID is added to $pids, and it obeys sweep_all.
start() {
	local name=${#pids[@]} to from

	mkfifo "to$name" "from$name"
	"$here/$1" <"to$name" >"from$name" &
	pids+=($!)
	exec {to}>"to$name" {from}<"from$name"
	inputs+=("$to") outputs+=("$from")
}

# sweep_all PAGES: returns when each program is waiting for its next number.
sweep_all() {
	local i state

	for i in "${!pids[@]}"; do
		echo "$1" >&"${inputs[i]}"
		read -r -t 120 -u "${outputs[i]}"
		until read -r _ _ state _ <"/proc/${pids[i]}/stat" && [[ $state == S ]]; do
			sleep 0.01
		done
	done
}

clean_up() {
	kill "${pids[@]}" || :
	wait
	[[ ! -d $cgroup ]] || rmdir "$cgroup"
}

# follow WSETCTL TARGET: two windows, of 2048 pages and then 512, into "both".
follow() {
	local pages

	trap clean_up EXIT
	stop_damon_stat
	sweep_all 2048
	"$1" track --period manual --exact "$2"
	for pages in 2048 512; do
		sweep_all $pages
		"$1" tick "$2"
		"$1" levels --json "$2" >"$pages.json"
	done
	"$1" untrack "$2"
	jq -s '.[0].targets[0].levels[0] as $first | .[1] | .targets[0].first = $first' \
		2048.json 512.json >both
}

# run_sweeps WSETCTL OPTION... -- COMMAND...
run_sweeps() {
	stop_damon_stat
	"$1" run --json -o figures --period 200ms --exact "${@:2}" <<<'2048 512' >/dev/null
}

# record_sweeps OPTION...: its windows 2 and 3 are of 2048 pages and 512.
record_sweeps() {
	stop_damon_stat
	"$released" record -q -o file --period manual --exact "$@" \
		<<<'2048 2048 2048 512' >/dev/null
}

test_run_counts_a_process() {
	run_sweeps "$released" --no-children -- "$here/sweep"
	holds figures '.kind == "process"' '.comm == "sweep"' '.state == "exited"' \
		'total | above(2048; 256)' '.levels[7].pages.kind == "exact"'
}

test_run_counts_a_tree() {
	# shellcheck disable=SC2016
	run_sweeps "$released" --processes -- sh -c \
		'"$0" && echo 1024 | "$0"' "$here/sweep"
	holds figures '.kind == "tree"' \
		'[.members[] | select(.comm == "sweep") | total / 1024 | floor] == [2, 1]' \
		'.levels[7].anonymous_bytes / 4096 | above(3072; 256)'
}

test_track_and_levels_count_a_process() {
	start sweep
	follow "$released" $!
	holds both ".pid == $!" '.ticks == 2' '.period_ms == null' \
		'.first.pages.last - .levels[0].pages.last == 1536' \
		'.levels[0].pages.last | above(512; 64)' 'total == .first.pages.last'
}

test_track_and_levels_count_a_cgroup() {
	local pid

	start sweep
	start sweep
	mkdir "$cgroup"
	for pid in "${pids[@]}"; do
		echo "$pid" >"$cgroup/cgroup.procs"
	done
	follow "$released" "$cgroup"
	holds both '.kind == "cgroup"' '.running_processes == 2' \
		'.first.pages.last - .levels[0].pages.last == 2 * 1536' \
		'.levels[0].anonymous_bytes / 4096 | above(2 * 512; 64)' \
		'.levels[0].shared_bytes == 0'
}

# recorded KIND OPTION...: both versions read the same from the file.
recorded() {
	local wsetctl

	record_sweeps "${@:2}" -- "$here/sweep"
	for wsetctl in "$released" "$today"; do
		"$wsetctl" report file --samples --json >figures
		holds figures ".kind == \"$1\"" 'total | above(2048; 256)' \
			'.levels[0].series | .[2].pages.value - .[3].pages.value == 1536' \
			'.levels[0].series[3].pages.value | above(512; 64)'
	done
}

test_record_and_report_count_a_process() {
	recorded process --no-children
}

test_record_and_report_count_a_tree() {
	recorded tree --children
}

test_its_ticks_reach_todays_wsetctl() {
	released=$today recorded process --no-children
}

# hinted WSETCTL
hinted() {
	start sweep-hinted
	follow "$1" $!
	holds both '.producer == "runtime"' \
		'.first.hinted_lines - .levels[0].hinted_lines == 4 * 1536' \
		'.levels[0].hinted_lines | above(4 * 512; 32)'
}

test_its_hints_reach_its_own_wsetctl() {
	hinted "$released"
}

test_its_hints_reach_todays_wsetctl() {
	hinted "$today"
}

test_its_hints_count_in_a_tree() {
	# shellcheck disable=SC2016
	run_sweeps "$released" -- sh -c '"$0" && echo 1024 | "$0"' "$here/sweep-hinted"
	holds figures '.kind == "tree"' '.levels[7].hinted_lines | above(4 * 3072; 64)'
}

needs_module
[[ -x $released ]] || skip_all "the released commit is not in git's history here"
run_tests
