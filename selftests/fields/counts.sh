#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Field counts, from the compiler to the report.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/fields/lib.sh
. "$(dirname "$0")/lib.sh"

table=("$samples"/table_*.c)
lives=(-O2 -pthread "$samples/lives.c" "$samples/counted.c")

# arithmetic OPTION...: "COUNTS COUNT RATIO" for each struct shown, and the total.
arithmetic() {
	report --fields --json "$@" | jq -r '([.structs[] |
		"\([.fields[].count] | join(",")) \(.count) \(.ratio)"] | sort[]), .total_count'
}

test_the_worked_examples_hold_at_any_optimisation() {
	local flags

	for flags in -O0 -O3 '-O2 -flto' '-Os -static -masm=intel -Wl,--gc-sections'; do
		# shellcheck disable=SC2086
		counting cc $flags "${table[@]}"
		record -- ./a.out
		same "$(arithmetic --all)" '1,0 1 1
1,1 2 1
1,1,0 2 2
1,2097152 2097153 2097152
2,0 2 2
2,2,1 5 3
2048,1 2049 2048
2099214'
	done
	same "$(arithmetic)" $'1,2097152 2097153 2097152\n2048,1 2049 2048\n2099214'
	same "$(arithmetic --threshold 2048 | wc -l)" 3
	same "$(arithmetic --threshold 2049 | wc -l)" 2
	same "$(report --fields | grep -c '^struct ')" 2
	same "$(report --fields | tail -n 1)" 'Total count over all structs: 2099214'
}

test_the_flag_may_come_first() {
	# shellcheck disable=SC2046
	cc -fplugin-arg-wset-fields "${lives[@]}" $(pkg-config --cflags --libs wset)
	record -- ./a.out _exit
	same "$(counts)" 'pair: hot=100 cold=1 next=0'
	fails_with 'only argument' build cc -fplugin-arg-wset-feilds -c "$samples/counted.c"
}

test_members_of_every_kind() {
	local level

	for level in -O2 -O0; do
		counting cc $level "$samples/shapes.c"
		record -- ./a.out
		same "$(counts)" 'flags: tag=0 a=1 b=1 c=3 after=0
inner: c=0 d=1
packet_t: head=3 x=1 y=1 whole|real=2 callback=0 names=0 tail=3
ways: atomic=2 cast=2 lent=0 bytes=2 copied=1 nested=1'
	done
	same "$(structs .address_taken | grep ^ways)" 'ways: 0 0 1 0 0 0'
	same "$(structs '"\(.offset)+\(.size)"' | grep -E '^(flags|packet_t)')" \
		$'flags: 0+1 1+1 1+1 1+3 8+8\npacket_t: 0+4 4+2 6+2 8+4 16+8 24+16 40+0'
	same "$(structs 'select(.bit_size) | "\(.bit_offset)+\(.bit_size)"' | head -n 1)" \
		'flags: 8+3 11+1 14+12'
	same "$(structs '"<\(.type)>"' | grep ^packet_t)" \
		'packet_t: <int> <short int> <short int> <union {...}> <int (*)()> <const char *[2]> <long int[]>'
}

test_an_openmp_atomic_is_one_access() {
	counting cc -O2 -fopenmp "$samples/openmp.c"
	record -- ./a.out
	same "$(counts)" 'tally: added=10 real=10 read=10 written=10 lent=0'
	same "$(structs .address_taken)" 'tally: 0 0 0 0 1'
}

test_bases_and_templates() {
	counting c++ -O1 "$samples/classes.cc"
	record -- ./a.out
	same "$(structs '"\(.name)@\(.offset)+\(.size)"')" '(unnamed at classes.cc:42): only@0+4
Left: _vptr.Left@0+8 left@8+4 Sized@16+8
Named: _vptr.Named@0+8 number@8+4
Shape: Named@0+12 Sized@16+8 kind@24+1 i|f@28+4
Sized: size@0+8
geo::Box<char, 3>: items@0+3 used@4+4
geo::Box<double, 2>: items@0+16 used@16+4'
	same "$(counts | grep -E '^(geo|Sized)')" 'Sized: size=1
geo::Box<char, 3>: items=0 used=2
geo::Box<double, 2>: items=2 used=0'
	[[ $(counts) == *'Sized=1 kind=1 i|f=1'* ]]
}

test_a_type_is_one_entry_across_libraries_and_dlclose() {
	counting cc "${lives[@]}"
	counting cc -O2 -shared -fPIC -o c.so "$samples/counted.c"
	counting c++ -shared -fPIC -o c++.so -x c++ "$samples/counted.c"
	record -- ./a.out dlclose ./c.so ./c++.so ./c.so
	same "$(counts)" 'pair: hot=130 cold=4 next=0'
	cc "${lives[@]}"
	record -- ./a.out dlclose ./c.so ./c.so
	same "$(counts)" 'pair: hot=20 cold=2 next=0'
}

test_counts_are_exact_however_a_program_runs_and_ends() {
	local how status hot cold ended

	counting cc "${lives[@]}"
	while read -r how status hot cold; do
		./a.out "$how" 2>/dev/null && ended=0 || ended=$?
		same "$how $ended" "$how $status"
		record -- ./a.out "$how" >/dev/null && ended=0 || ended=$?
		same "$how $ended $(counts)" "$how $status pair: hot=$hot cold=$cold next=0"
	done 2>/dev/null <<-EOF
		threads 0 20000100 5
		fork 0 20000100 5
		churn 0 1100 1001
		exec 0 200 2
		_exit 0 100 1
		fault 139 100 1
		kill 137 100 1
	EOF
}

# Another user cannot open the ledger in /proc, and another network has no socket.
test_a_child_counts_as_another_user_or_in_another_network() {
	local how

	unshare --net true || skip_test "it needs root, and network namespaces"
	counting cc "${lives[@]}"
	chmod a+rx . .. a.out
	for how in 'setpriv --reuid 65534' 'unshare --net'; do
		# shellcheck disable=SC2086
		record -- $how ./a.out _exit
		same "$how $(counts)" "$how pair: hot=100 cold=1 next=0"
	done
}

# The third word of the ledger is how much of it is used; 512 KiB is its index.
test_dead_threads_give_their_counters_back() {
	counting cc "${lives[@]}"
	# shellcheck disable=SC2016
	record -- sh -c './a.out churn && od -An -td8 -j16 -N8 "$WSET_FIELDS" >used'
	(($(<used) - 512 * 1024 < 100 * 256))
}

test_a_killed_recorder_leaves_the_counts_so_far() {
	local recorder tries=300

	counting cc "${lives[@]}"
	mkfifo input
	"$wsetctl" record -o run -- ./a.out wait <input 2>/dev/null &
	recorder=$!
	exec 3>input
	until counts >/dev/null 2>&1; do
		((tries--))
		sleep 0.3
	done
	{ kill -9 $recorder && wait $recorder; } 2>/dev/null || :
	same "$(counts)" 'pair: hot=100 cold=1 next=0'
}

test_damaged_counters_do_not_stop_the_recording() {
	local seed

	counting cc -c "$samples/counted.c"
	build cc -D_GNU_SOURCE -I"$top/user" "$samples/scribble.c" counted.o
	for seed in {1..12}; do
		record -- ./a.out "$seed"
		report >/dev/null
	done
}

test_a_program_that_does_not_count_is_explained() {
	build cc "${lives[@]}"
	record -- ./a.out _exit
	fails_with 'no field counts.*-fplugin-arg-wset-fields' report --fields
	fails_with 'threshold.*whole number' report --fields --threshold many
}

run_tests
