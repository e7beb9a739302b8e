#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wsetctl diff on real recordings of two builds. Nothing here needs the module.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/../producers/lib.sh"

wsetctl=${WSETCTL:-$top/user/wsetctl}

# write_program CALLS PADDING: each moves the lines, the addresses and the counts.
write_program() {
	printf '\n%.0s' $(seq "$1")
	cat <<-END
		#include <stdlib.h>
		#include <string.h>
		#include <wset.h>
		struct node { long key; char padding[$2]; long value; } node;
		void *keep(size_t size) { return memset(malloc(size), 0, size); }
		int main(void)
		{
			for (int i = 0; i < $1; i++) {
				node.key = i;
				keep(8);
				wset_tick();
			}
			node.value = 1;
			return 0;
		}
	END
}

# row TABLE NAME: its difference and verdict.
row() {
	jq -r --arg name "$2" \
		".$1[] | select(.name | endswith(\$name)) | \"\(.difference) \(.verdict)\"" \
		diff.json | tee /dev/stderr
}

test_structs_sizes_and_stacks_pair_across_a_rebuild() {
	mkdir old new
	write_program 100 112 >old/program.c
	write_program 150 8 >new/program.c
	for side in old new; do
		build gcc -g -fno-builtin -fplugin-arg-wset-fields $side/program.c -o $side/program
		"$wsetctl" record --stacks --sizes --repeat 2 -o $side.wset -- $side/program
	done
	"$wsetctl" diff --json old.wset new.wset >diff.json
	[[ $(row structs node) == '50 larger' ]]
	[[ $(row fields node.key) == '50 larger' ]]
	[[ $(row fields node.value) == '0 within noise' ]]
	[[ $(row sizes 'malloc in keep: 8') == '50 larger' ]]
	[[ $(row allocated 'main;keep') == '400 larger' ]]
	grep -q 'node went from 128 to 24 bytes' diff.json

	"$wsetctl" record --sizes --precise 0:4 -o narrow.wset -- new/program
	"$wsetctl" diff --json old.wset narrow.wset >diff.json
	grep -q 'differ in --precise' diff.json
	[[ -z $(row sizes 'malloc in keep: 8') ]]
}

# Both variables are in one page, and only hints tell them apart.
test_hints_show_which_small_variable_is_touched() {
	cat >program.c <<-END
		__attribute__((section(".data.small"), aligned(4096))) char busy[64] = "a";
		__attribute__((section(".data.small"), aligned(64))) char idle[64] = "b";
		int main(void) { return busy[0] = 0; }
	END
	build gcc -fno-toplevel-reorder program.c -o program
	"$wsetctl" record -q --engine hints -o run.wset -- ./program
	"$wsetctl" report run.wset --maps --level total --top all | tee /dev/stderr >maps
	grep -Eq '[1-9][0-9.]* (Ki)?B  busy \(' maps
	grep -Eq ' 0 B  idle \(' maps
}

run_tests
