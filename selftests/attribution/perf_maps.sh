#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Generated code gets its names from a perf map, whichever way its stacks come.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/lib.sh"

python=('py::<module>:/srv/app.py' 'py::Store.load:/srv/my store.py'
	'py::loads:/usr/lib/python3.13/json/__init__.py')

# record OPTION HOW NAME...: leaves the largest row in ./row.
record() {
	"$wsetctl" record --perf-maps "$1" -o recording -- "$here/generator" "${@:2}" 2>said ||
		{ cat said && return 1; }
	"$wsetctl" report recording --stacks --json |
		jq '.stacks.rows | max_by(.allocated_bytes)' >row
}

has_python_frames() {
	true_of row '.symbol == "Store.load"' '.file == "/srv/my store.py"' '.cut == false' \
		'[.frames[] | select(.object == "[python]").function] == ["loads", "Store.load", "<module>"]' \
		'any(.frames[]; .function == "main")' 'all(.frames[]; .object | contains("libc.so") | not)'
}

test_stacks_go_through_trampolines() {
	record --stacks early "${python[@]}"
	has_python_frames
	"$wsetctl" report recording --stacks >text
	has text '^ +Store.load  my store.py$'
}

test_first_touch_stacks_go_through_trampolines() {
	record --first-touch early "${python[@]}"
	has_python_frames
}

test_a_child_runs_its_parents_code() {
	record --stacks forked "${python[@]}"
	has_python_frames
}

test_a_map_that_is_written_at_exit() {
	record --stacks late 'void shop.Shop.main(java.lang.String[])' 'Interpreter' \
		'byte[] shop.Shop.load(int, long)' 'void java.util.ArrayList.grow()' 'StubRoutines (1)'
	true_of row '.symbol == "shop.Shop.load(int, long)"' \
		'[.frames[] | select(.object | startswith("[")).function] ==
			["java.util.ArrayList.grow()", "shop.Shop.load(int, long)", "shop.Shop.main(java.lang.String[])"]'
}

test_the_names_of_javascript() {
	record --stacks early 'JS:~ file:///srv/app.mjs:1:1' 'LazyCompile:*get size /srv/a b.js:12:3' \
		'JS:^alloc node:buffer:391:30' 'Builtin:JSEntry'
	true_of row '[.frames[] | select(.object | startswith("[")) | [.function, .file, .line]] ==
		[["alloc", "node:buffer", 391], ["get size", "/srv/a b.js", 12], ["(anonymous)", "file:///srv/app.mjs", 1]]' \
		'.symbol == "get size"'
}

test_the_names_of_another_compiler_are_kept_whole() {
	record --stacks early 'TRACE_3::app.lua:7'
	true_of row '.name | endswith(";main;interpret;TRACE_3::app.lua:7;interpret")'
}

test_the_map_of_an_earlier_process_is_ignored() {
	record --stacks stale "${python[@]}"
	true_of row '.name | endswith(";interpret;[unknown];interpret")'
}

test_only_a_map_that_was_asked_for_is_removed() {
	# shellcheck disable=SC2016
	local command=(sh -c 'echo "/tmp/perf-$$.map" >path && exec "$0" early f' "$here/generator")

	"$wsetctl" record --perf-maps -o recording -- "${command[@]}" 2>said
	[[ ! -e $(<path) ]]
	"$wsetctl" record --stacks -o recording -- "${command[@]}" 2>said
	rm "$(<path)"
}

test_a_machine_without_a_map_is_named() {
	cp "$here/generator" node
	# shellcheck disable=SC2016
	"$wsetctl" record --stacks -o recording -- sh -c 'echo $$ >pid && exec ./node early' 2>said
	rm "/tmp/perf-$(<pid).map"
	has said "missing names of JavaScript's functions: .*--perf-maps" \
		"missing owners of JavaScript's objects"
	fails_with 'cannot attach' "$wsetctl" record --perf-maps -o recording -p $$
}

run_tests
