#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Size ranges, from the program to the report.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/fields/lib.sh
. "$(dirname "$0")/lib.sh"

# sites PATTERN: "NAME: KEY=COUNT..." for those whose name matches, sorted.
sites() {
	report --sizes --json | jq -r --arg pattern "$1" '.sizes[] | select(.name | test($pattern)) |
		"\(.name): \([.buckets[] | "\(.key)=\(.count)"] | join(" "))"' | LC_ALL=C sort
}

build_values() {
	# shellcheck disable=SC2046
	cc $(pkg-config --cflags --libs wset-touch) "$samples/values.c" "$@"
}

test_each_site_has_its_sizes_however_it_was_built() {
	local compiler line

	line=$(grep -n 'memcpy(' "$samples/sizes.c" | cut -d: -f1)
	for compiler in 'cc -O0' 'cc -O2 -D_FORTIFY_SOURCE=2 -no-pie' 'counting cc -O2'; do
		$compiler -g -pthread "$samples/sizes.c"
		record --sizes -- ./a.out
		same "$(sites ' in (site|wset|hint)')" 'calloc in site_calloc: 6=1
malloc in site_malloc: 9=10
memcpy in site_copy: 0=1 8=2 9=2 8192=2
memmove in site_move: 2=50000 3=50000
memset in site_set: 4=19 8192=1
realloc in site_realloc: 7=1'
		[[ $(report --sizes) == *'memcpy in site_copy, at '*"sizes.c:$line: 7 calls"* ]]
		[[ $(report --sizes --json | jq -r '.sizes[] |
			select(.function == "site_copy").address') == 0x* ]]
	done
	same "$(report --sizes --json | jq -r '.sizes[] | select(.dominant and
		(.name | test("site_"))) | "\(.call) \(.dominant.value) \(.dominant.count)"')" \
		$'memset 4 19\nmalloc 48 10'
	same "$(report --sizes | grep -A3 '^memset in site_set' | tail -n 3 | tr -s ' ')" \
		' 4 19 95.0% ######################
 8192 (large) 1 5.0% # 1048576 only
 One size dominates: 4, in 95.0% of the calls.'
}

test_processes_add_up_and_unloaded_libraries_stay_apart() {
	local name

	for name in one two; do
		echo "char to[9]; int done;
			static void $name(long n) { __builtin_memset(to, 0, n - 5); done++; }
			void count(long n) { $name(n); }" >$name.c
		cc -shared -fPIC -o $name.so $name.c
	done
	cc -pthread "$samples/lives.c" "$samples/counted.c"
	record --sizes -- sh -c './a.out dlclose ./one.so ./two.so && ./a.out dlclose ./one.so'
	same "$(sites ' in (one|two)$')" $'memset in one: 5=2\nmemset in two: 5=1'
}

test_new_is_counted_once_at_its_caller() {
	echo 'int main() { delete new long; delete[] new char[5]; }' >main.cc
	c++ main.cc
	record --sizes -- ./a.out
	same "$(sites 'main|operator')" $'new in main: 5=1\nnew in main: 8=1'
}

test_values_go_to_their_keys() {
	local values=(-3 9 8191 8 8192 1000000000)

	build_values
	./a.out depth "${values[@]}"
	record --sizes -- ./a.out depth "${values[@]}"
	same "$(sites ^depth)" 'depth: 8=1 9=3 8192=2'
	record --sizes --large None -- ./a.out depth "${values[@]}"
	same "$(sites ^depth)" 'depth: 8=1 9=5'
	record --precise ' -3 : -3' --large -1 -- ./a.out depth "${values[@]}" -4 -2 -1
	same "$(sites ^depth)" 'depth: -3=1 -2=2 -1=6'
	record --precise 0:9223372036854775806 --large none -- ./a.out depth 123456789012 123456789012
	same "$(sites ^depth)" 'depth: 123456789012=2'
	record -- ./a.out depth 9223372036854775807 -9223372036854775808
	[[ $(report --sizes) == *' -9223372036854775808 only'*' 9223372036854775807 only'* ]]
}

test_a_name_stays_text_and_needs_no_preload() {
	build_values -static
	record -- ./a.out $'a\e[2J\xff"' 1
	[[ $(report --sizes) == *'wset_value a\033[2J\377": 1 call'* ]]
	same "$(sites .)" $'a\e[2J\xef\xbf\xbd": 1=1'
}

test_bad_ranges_are_refused_and_lose_nothing() {
	local refusal options

	echo older >run
	while read -r refusal options; do
		# shellcheck disable=SC2086
		fails_with "$refusal" "$wsetctl" record -o run --sizes $options -- touch ran
	done <<-EOF
		not.above.9 --large 9
		not.above.9 --large -1
		not.above.8192 --precise 0:8191
		reversed --precise 8:0
		overflow --precise 0:9223372036854775807 --large none
		overflow --precise 0:9223372036854775808
		overflow --precise -9223372036854775808:0
		not.a.range --precise 8
		not.a.range --precise 1:2:3
		not.a.size --large big
	EOF
	fails_with 'cannot attach' "$wsetctl" record -o run --sizes -p $$
	[[ ! -e ran && $(<run) == older ]]
	record --sizes --large 10 -- true
	record -- true
	fails_with 'no sizes.*record --sizes' report --sizes
}

run_tests
