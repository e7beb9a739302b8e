#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tally decides whether a run is green: no way of failing may get past it.
top=$(dirname "$0")/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
number=0

# judge NAME STATUS LAST-LINE: what the tally must make of $work/log.
judge() {
	local output status

	output=$("$top/scripts/tally" "$work/log" 2>/dev/null)
	status=$?
	[[ $status == "$2" && ${output##*$'\n'} == "$3" ]] || printf 'not '
	echo "ok $((++number)) $1"
}

kselftest=$("$top/scripts/kernel-source" tools)/tools/testing/selftests
cp -r "$kselftest"/{run_kselftest.sh,kselftest} "$work"
mkdir -p "$work/wset/some"
echo wset/some:program >"$work/kselftest-list.txt"

# run_tree STAGE-STATUS [RUNNER-OPTION...]: logs it as scripts/test does.
run_tree() {
	{
		echo '# programs: 1'
		"$work/run_kselftest.sh" "${@:2}"
		echo "# stage exit: $1"
	} 2>&1 | cat >"$work/log"
}

# run SCRIPT [STAGE-STATUS [RUNNER-OPTION...]]
run() {
	printf '#!/bin/bash\n%s\n' "$1" >"$work/wset/some/program"
	chmod +x "$work/wset/some/program"
	run_tree "${2:-0}" "${@:3}"
}

one='echo 1..1; echo ok 1 a'
two='echo 1..2; echo ok 1 a'

run "$two; echo ok 2 b"
judge passes_are_counted 0 '2 passed, 0 failed'
run "$two; echo not ok 2 b; exit 1"
judge a_failure_counts_once 1 '1 passed, 1 failed'
run "$two; echo 'ok 2 b # SKIP no swap'"
judge a_skip_is_no_pass 0 '1 passed, 0 failed, 1 skipped'
run "$two; printf cut; kill -KILL \$\$"
judge a_crash_fails 1 '1 passed, 1 failed'
run "$two"
judge a_missing_result_fails 1 '1 passed, 1 failed'
run "$one; exit 23"
judge a_bad_status_fails 1 '1 passed, 1 failed'
rm "$work/wset/some/program"
run_tree 0
judge a_missing_program_fails 1 '0 passed, 1 failed'
run 'echo 1..0'
judge an_empty_program_fails 1 '0 passed, 1 failed'
run 'echo "1..0 # SKIP no module"; exit 4'
judge a_skipped_program_is_no_pass 1 '0 passed, 0 failed, 1 skipped'
run 'exit 4'
judge a_skip_without_a_reason_fails 1 '0 passed, 1 failed'
run "$two; exit 4"
judge a_skip_hides_no_missing_result 1 '1 passed, 1 failed'
run "$one; exec sleep 100" 0 --override-timeout 3
judge a_time_out_fails 1 '1 passed, 1 failed'
run "$one"
sed -i 's/^# programs: 1/# programs: 2/' "$work/log"
judge a_program_that_never_started_fails 1 '1 passed, 1 failed'
run "$one" 99
judge a_kernel_warning_fails 1 '1 passed, 1 failed'
run "$one"
sed -i '/^ok 1 selftests/d' "$work/log"
judge a_hang_fails 1 '1 passed, 2 failed'
run "$one"
cp "$work/log" "$work/first"
cat "$work/first" >>"$work/log"
judge a_stage_can_run_two_lists 0 '2 passed, 0 failed'
rm "$work/log"
judge a_missing_log_fails 1 '0 passed, 1 failed'
echo "1..$number"
