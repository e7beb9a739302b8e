#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The drawing of a layout, and the advice on it.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/fields/lib.sh
. "$(dirname "$0")/lib.sh"

# advice FILTER: for each struct, in the report's order.
advice() {
	report --fields --all --json | jq -r ".structs[] | .name + \" \" + (.advice | $1)"
}

# program DECLARATIONS STATEMENTS: builds and records it. REPEAT(N, S) repeats S.
program() {
	echo "#define REPEAT(n, s) for (int i = 0; i < n; i++) { s; }
		$1
		int main(void) { $2; return 0; }" >main.c
	counting cc -w -Wno-packed-bitfield-compat main.c
	record -- ./a.out
}

test_holes_and_lines_are_drawn() {
	program 'struct s { char a; long b; char c[60]; int d : 3; long e; char f; } s;' \
		'REPEAT(2000, s.b = s.e = i)'
	same "$(report --fields | sed -n '/^struct/,/(padding/p' | tr -s ' ')" 'struct s, at main.c:2
 96 bytes, count 4000, ratio 8000; the hot fields have 100% of the uses
 offset size count field type
 0 1 0 a char
 (hole: 7 bytes)
 8 8 2000 * b long int
 16 60 0 c char[60]
 ---- cache line 1 begins at 64, 12 bytes ago ----
 76:0 3 bits 0 d int
 (hole: 3 bytes and 5 bits)
 80 8 2000 * e long int
 88 1 0 f char
 (padding: 7 bytes)'
}

test_the_default_has_advice_at_any_ratio_and_no_standard_type() {
	cat >main.cc <<'END'
namespace std { struct theirs { long a; char gap[200]; long b; } t; }
struct mine { long a; char gap[120]; long b; char rest[120]; } m;
int main() {
	for (int i = 0; i < 100; i++) m.a = m.b = i;
	for (int i = 0; i < 9000; i++) std::t.a = std::t.b = i;
}
END
	counting c++ -w main.cc
	record -- ./a.out
	same "$(report --fields | grep -oP '^struct \K[\w:]+')" mine
	same "$(report --fields --threshold 1024 | grep -oP '^struct \K[\w:]+')" std::theirs
}

test_the_default_lists_the_advice_first_and_draws_no_struct_without_any() {
	program 'struct uneven { long a, none; } uneven;
		struct less { long a, x[7], b, y[7]; } less;
		struct more { long a, x[7], b, y[7]; } more;' \
		'REPEAT(8000, uneven.a = i);
		REPEAT(250, less.a = less.b = i);
		REPEAT(750, more.a = more.b = i)'
	same "$(report --fields | grep -A3 '^Advice for' | tr -s ' ')" \
		'Advice for 2 of 3 structs, the best first:
 GAIN SHARE ADVICE LINES PER OBJECT STRUCT
 ~750 7.5% reorder 2 to 1 more
 ~250 2.5% reorder 2 to 1 less'
	same "$(report --fields | grep -oP '^struct \K\w+' | xargs)" 'more less'
	program 'struct uneven { long a, none; } uneven;' 'REPEAT(8000, uneven.a = i)'
	[[ $(report --fields) == *'No struct, of 1, gains much'*'struct uneven,'* ]]
}

test_structs_are_ranked_by_gain_and_not_by_ratio() {
	program 'struct tidy { long a, b; int none; } tidy;
		struct spread { long a, x[7], b, y[7]; } spread;
		struct thin { long a, x[7]; } thin[2];
		struct lone { long a, x[7]; } lone;' \
		'REPEAT(90000, tidy.a = tidy.b = i);
		REPEAT(1000, spread.a = spread.b = i);
		REPEAT(800, thin[i % 2].a = lone.a = i)'
	same "$(advice '"\(.action) \(.lines_before) \(.lines_after) \(.gain) \(.hot)"')" \
		'spread reorder 2 1 1000 ["a","b"]
thin split 1 0.125 700 ["a"]
tidy none 0.375 0.375 0 ["a","b"]
lone none 1 1 0 ["a"]'
	[[ $(report --fields) == *'New order (128 bytes, 1 line per object): a, b, x, y'* ]]
}

test_warm_fields_follow_the_hot_ones() {
	program 'struct s { long a; char cold[104]; long warm, b; char end[64]; } s;' \
		'REPEAT(1000, s.a = s.b = i); REPEAT(50, s.warm = i)'
	same "$(advice '"\([.reorder.fields[].name])"')" 's ["a","b","warm","cold","end"]'
}

test_a_flexible_array_stays_last_and_system_structs_alone() {
	program '#include <sys/stat.h>
		struct stat status;
		struct text { long length, x[16]; char bytes[]; } *text;' \
		'text = __builtin_malloc(200);
		REPEAT(9, text->length = text->bytes[i] = status.st_dev = status.st_mtime)'
	same "$(advice '"\(.action) \(.lines_after) \([.reorder.fields[].name][-2:])"' | head -n 1)" \
		'text reorder 1 ["length","bytes"]'
	[[ $(advice .text | grep '^stat ') == *'system header'* ]]
}

# Writes random structs, and code that uses a third of their fields.
random_structs() {
	local kinds=('char @' 'short @' 'int @' 'long @' 'long double @' 'char @[37]'
		'int @[9]' 'int @ : 5' 'long @ : 41' 'char @ : 6' '_Alignas(32) int @')
	local s f kind packed

	RANDOM=8
	for s in {1..40}; do
		packed=
		((s % 8)) || packed='__attribute__((packed))'
		echo "struct $packed s$s {" >>heads
		for ((f = RANDOM % 20 + 2; f > 0; f--)); do
			kind=${kinds[RANDOM % ${#kinds[@]}]}
			echo "s$s f$f ${kind/@/f$f};" >>members
			[[ $kind == *']' ]] && kind='[0]' || kind=
			((f > 1 && RANDOM % 3)) || echo "v$s.f$f$kind = 1;" >>uses
		done
	done
}

# declare_structs: with their members in the order of the lines "STRUCT FIELD".
declare_structs() {
	awk 'FILENAME == "heads" { head[$(NF - 1)] = $0; next }
		FILENAME == "members" { key = $1 " " $2; $1 = $2 = ""; member[key] = $0; next }
		{ body[$1] = body[$1] member[$0] }
		END { for (s in body) print head[s], body[s], "} v" substr(s, 2) ";" }' \
		heads members -
}

test_the_compiler_lays_out_a_new_order_as_predicted() {
	local layout='"\(.size) \([.fields[] | [.name, .offset, .bit_offset]])"' predicted

	random_structs
	program "$(cut -d' ' -f1,2 members | declare_structs)" "$(<uses)"
	report --fields --all --json >before
	predicted=$(jq -r ".structs[] | .name + (.advice.reorder | $layout + \"\(.lines)\")" before | sort)
	(($(jq '[.structs[] | select(.advice.action == "reorder")] | length' before) >= 10))
	program "$(jq -r '.structs[] | .name + " " + .advice.reorder.fields[].name' before |
		declare_structs)" "$(<uses)"
	same "$(report --fields --all --json |
		jq -r ".structs[] | .name + $layout + \"\(.advice.lines_before)\"" | sort)" "$predicted"
}

run_tests
