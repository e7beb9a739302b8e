# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts here share. Source it.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=selftests/producers/lib.sh
. "$here/../producers/lib.sh"
wsetctl=${WSETCTL:-$top/user/wsetctl}
mib=1048576

# same EXPECTED SEEN
same() {
	[[ $1 == "$2" ]] || { printf 'expected: %s\n    seen: %s\n' "$1" "$2" && return 1; }
}

# has FILE PATTERN...: a line matches each.
has() {
	local pattern

	for pattern in "${@:2}"; do
		grep -qE -- "$pattern" "$1" || { cat "$1" && echo "lacks: $pattern" && return 1; }
	done
}

# true_of FILE CONDITION...: in jq's language, with a few words more.
true_of() {
	local condition program='def mib: . * 1048576;
		def through(name): [.stacks.rows[] | select(.name | test(name))];
		def sum(key): map(.[key]) | add // 0;
		def adds_up: (.rows | sum("touched_bytes")) == .touched_bytes;
		def named(text): first(.rows[] | select(.name | endswith(text)));
		empty'

	for condition in "${@:2}"; do
		program+=", if [$condition] == [true] then empty else
			error(\"not so: ${condition//\"/\\\"}\") end"
	done
	jq "$program" "$1"
}

# The levels of a report with --samples give each window's size on their own.
# shellcheck disable=SC2016
matches_its_level='.stacks as $table | [.targets[0].levels[$table.level].series[] |
	select(.end_ns | IN($table.end_ns[])) | .pages.value * 4096] |
	(add / length | floor) == ($table.rows | map(.touched_bytes) | add)'

# known_answers PROGRAM MIB: the mean has one window of filling and four of looping.
known_answers() {
	local size=$(($2 * mib))

	stop_damon_stat
	"$wsetctl" record --stacks --period manual -o known -- "$here/$1" "$2"
	"$wsetctl" report known --stacks --maps --cold --level 0 --samples --json >json
	true_of json '.stacks.windows == 5' '.stacks.kind == "exact"' \
		"[through(\"main;path_(all|quarter|none);make$\")[] |
			[.median_bytes, .touched_bytes, .held_bytes] | map(. * 20 / $size | round)] ==
			[[0, 4, 20], [5, 8, 20], [20, 20, 20]]" \
		"[through(\";path_\")[].median_bytes] == [0, $size / 4, $size]" \
		'.stacks.rows[0].name | endswith("main;path_none;make")' \
		'any(.summary[]; test("^Whose: about [0-9.]+ MiB from (make|path_none)"))' \
		"$matches_its_level"
}
