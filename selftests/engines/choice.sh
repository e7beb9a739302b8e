#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which engine a command gets, what it says of that, and what it refuses.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/engines/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ! -d /sys/module/wset ]] || skip_all "the module is loaded, and is always the choice"
make_stage

test_the_best_engine_is_picked_and_named() {
	unprivileged wsetctl run -v -- subject-plain fresh 1 2>out
	has 'by the proc engine.*The module would add' out
	unprivileged wsetctl run -v -- subject-rebuilt fresh 1 2>out
	has 'by the hints engine.*Not seen: what only code without hints.*The module would add' out
	unprivileged wsetctl record -q -o a.wset --lines -- true
	wsetctl report -v a.wset >out
	has 'by the hints engine.*Touched lines.*The module would add' out
}

test_quiet_leaves_what_an_engine_never_gives_to_the_report() {
	unprivileged wsetctl record -q -o a.wset -- true 2>out
	[[ $(<out) != *'missing ranges'* ]]
	wsetctl report a.wset >out 2>&1
	has 'the proc engine sees no addresses' out
}

test_the_module_is_refused_before_the_command_runs() {
	fails_with 'module is not loaded' wsetctl run --engine module -- touch ran
	fails_with 'module is not loaded' wsetctl record -o a.wset --engine Module -- touch ran
	[[ ! -e ran && ! -e a.wset ]]
}

test_what_an_engine_cannot_do_is_refused() {
	fails_with 'none of module, hints and proc' wsetctl run --engine perf -- true
	fails_with 'cannot count lines' wsetctl run --engine proc --lines -- true
	fails_with 'needs the module' wsetctl run --split-huge -- true
	fails_with 'cannot attach' wsetctl record -o a.wset --engine hints -p $$
	fails_with 'add --lines' wsetctl run --tick-instructions 1M -- true
	fails_with 'only one' wsetctl run --lines --tick-instructions 1M --period 1s -- true
	for count in 0 999 -5M 1x 1MM nan inf ''; do
		fails_with 'not a count' wsetctl run --lines --tick-instructions "$count" -- true
	done
}

test_a_process_that_is_hidden_is_explained() {
	fails_with 'does not show it to you' unprivileged wsetctl record -o a.wset --engine proc -p 1
	unprivileged wsetctl record -o a.wset -p 1 --duration 0.01 2>out
	has 'missing levels: .*as its user, or as root' out
}

test_the_command_keeps_its_status_and_its_streams() {
	# Valgrind keeps its own far above these.
	local how status descriptors='cd /proc/self/fd && echo ?'

	for how in --engine=proc --lines; do
		status=0
		echo in | unprivileged wsetctl run $how -o /dev/null -- \
			sh -c "cat; $descriptors; exit 7" >out || status=$?
		((status == 7))
		[[ $(xargs <out) == "in $(sh -c "$descriptors" | xargs)" ]]
		fails_with 'cannot run' unprivileged wsetctl run $how -- no-such-program
	done
	# shellcheck disable=SC2016
	fails_with 'exit status 143' unprivileged wsetctl run -- sh -c 'kill $$'
}

test_a_command_that_valgrind_cannot_run_spares_the_older_file() {
	local case status

	echo '#!/absent' >script
	echo older >older
	chmod 755 script
	chmod 666 older
	for case in no-such-program:127 ./absent:127 /:126 ./older:126 ./script:126; do
		status=0
		unprivileged wsetctl record -o older --lines -- "${case%:*}" 2>out || status=$?
		((status == ${case#*:}))
		has 'cannot run' out
		[[ $(<older) == older ]]
	done
}

test_each_run_of_a_repeat_is_measured() {
	unprivileged wsetctl record -q -o a.wset --repeat 2 --period manual -- subject-rebuilt fresh 2
	wsetctl report a.wset.2 --json >second
	is 200 '.targets[0].levels[7].shared_bytes / 4096' second
}

test_check_lists_what_works() {
	unprivileged wsetctl check --json >verdict || :
	is '{"module":false,"hints":true,"proc":true}' '.engines | map({(.name): .works}) | add' verdict
	unprivileged wsetctl check >out || :
	has 'work here without it' out
}

run_tests
