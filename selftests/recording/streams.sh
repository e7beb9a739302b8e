#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wsetctl record on pipes and on its standard output.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/../attribution/lib.sh"

test_the_programs_output_stays_out_of_the_recording() {
	local output

	for output in - /dev/stdout; do
		"$wsetctl" record -o $output -- echo hello 2>said | "$wsetctl" report - --json >json
		has said '^hello$'
		true_of json '.recording | [.command, .truncated] == ["echo hello", false]'
		"$wsetctl" record -o $output -- echo hello 2>said >file
		has said '^hello$'
		"$wsetctl" report - --json <file >json
		true_of json '.recording.truncated == false'
	done
	same hello "$("$wsetctl" record -o file -- echo hello 2>said)"
}

# Each write must fail, or the recorder's status would be 1.
test_no_descriptor_leads_into_the_recording() {
	"$wsetctl" record -o - -- sh -c '! echo hello' 2>&- >closed
	"$wsetctl" record -o named -- sh -c '! echo hello >&2' 2>&-
	"$wsetctl" record -o /dev/fd/3 -- sh -c '! echo hello >&3' 3>third 2>said
	for file in closed named third; do
		"$wsetctl" report $file --json >json
		true_of json '.recording.truncated == false'
	done
}

test_what_would_spoil_standard_output_is_refused() {
	fails_with 'several files' "$wsetctl" record -o - --repeat 2 -- true
	# shellcheck disable=SC2016
	fails_with 'standard error goes there' sh -c '"$0" record -o - -- true >both 2>&1 ||
		{ cat both >&2 && exit 1; }' "$wsetctl"
}

# record_stalled OPTION...: starts $recorder on a full pipe that nobody reads.
record_stalled() {
	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null || true
	timeout --foreground -s KILL 60 "$wsetctl" record -o pipe "$@" -- \
		sh -c 'echo $$ >pid; exec sleep 100' 2>said &
	recorder=$!
}

has_given_up() {
	local status=0

	wait "$recorder" || status=$?
	same 125 $status
	has said "nothing reads 'pipe'"
	[[ ! -e /proc/$(<pid) ]]
}

test_a_duration_holds_on_a_stalled_pipe() {
	record_stalled --duration 0.1
	has_given_up
}

test_a_signal_holds_on_a_stalled_pipe() {
	record_stalled
	until [[ -s pid ]]; do
		kill -0 "$recorder"
		sleep 0.05
	done
	kill -TERM "$recorder"
	has_given_up
}

run_tests
