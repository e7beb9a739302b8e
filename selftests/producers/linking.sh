#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Programs built as a user builds them start, in each shape, or say why not.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/lib.sh"

samples=$producers/samples
early=("$samples/call.c" "$samples/early.c")

# program STATEMENTS: writes main.c.
program() {
	printf '#include <%s.h>\n' stdio stdlib string sys/mman unistd >main.c
	echo "int main(int argc, char **argv) { $1 }" >>main.c
}

test_resolvers_and_constructors_are_hinted() {
	local flags

	for flags in -O0 '-O2 -Wl,-z,now' '-O2 -flto' '-O2 -no-pie -fno-pie' \
		'-O2 -static' '-O2 -static-pie' '-O2 -masm=intel' \
		'-O2 -g -ffunction-sections -Wl,--gc-sections' '-O2 -fuse-ld=gold'; do
		if [[ $flags == *gold ]] && ! command -v ld.gold >/dev/null; then
			echo 'not tried with gold, which this binutils lacks'
			continue
		fi
		# shellcheck disable=SC2086
		build cc $flags "${early[@]}"
		./a.out || { echo "with $flags" && false; }
	done
}

test_a_library_needs_no_rebuilt_program() {
	build cc -O2 -shared -fPIC -Wl,-z,now -o libearly.so "$samples/early.c"
	cc "$samples/call.c" ./libearly.so
	./a.out
	build cc "$samples/call.c" ./libearly.so
	./a.out
}

test_libraries_come_and_go_by_dlopen() {
	build cc -O2 -flto -shared -fPIC -o one.so "$samples/early.c"
	cc "$samples/load.c"
	./a.out ./one.so ./one.so
}

test_the_runtime_exports_nothing() {
	build cc -shared -fPIC -o one.so "$samples/early.c"
	[[ $(readelf -W --dyn-syms one.so | grep -v HIDDEN) != *wset* ]]
}

test_an_allocator_is_called_before_constructors() {
	echo '#include <stdlib.h>
		void *volatile block;
		__attribute__((constructor)) void early(void) { block = malloc(1); }' >plain.c
	cc -shared -fPIC -o plain.so plain.c
	echo 'char pool[64]; int calls;
		void *malloc(unsigned long size) { return pool + calls++; }
		int main(void) { return calls != 1; }' >main.c
	build cc main.c -Wl,--no-as-needed ./plain.so
	./a.out
}

test_pointers_that_the_loader_writes_are_hinted() {
	echo '#include <uapi/wset_hints.h>
		_Alignas(64) void *table[16] = { [8] = table };
		int main(void) {
			char *hints = (char *)WSET_HINTS_SHADOW + (long)table / 64;
			return hints[0] || !hints[1];
		}' >main.c
	build cc -pie -fPIE main.c
	./a.out
}

test_compiling_and_linking_apart() {
	# shellcheck disable=SC2046
	cc -O2 -flto $(pkg-config --cflags wset) -c "${early[@]}"
	# shellcheck disable=SC2046
	cc -O2 -flto call.o early.o $(pkg-config --libs wset)
	./a.out
}

test_a_link_without_the_runtime_fails() {
	program 'return argv[0][0];'
	# shellcheck disable=SC2046
	fails_with wset_runtime_start cc $(pkg-config --cflags wset) main.c
}

test_a_programs_own_names_are_left_alone() {
	local flags

	echo 'long send(long a) { return a + 1; } int strsep = 3;' >own.c
	echo 'long send(long); extern int strsep;
		static __attribute__((noipa)) int recv(void) { return 4; }
		int main(void) { return send(1L << 60) != (1L << 60) + 1 || strsep + recv() != 7; }' >main.c
	for flags in -O0 '-O2 -flto -flto-partition=max'; do
		# shellcheck disable=SC2086
		build cc $flags main.c own.c 2>log || { cat log && false; }
		./a.out
	done
}

test_touch_needs_no_plugin() {
	echo '#include <wset.h>
		#include <uapi/wset_hints.h>
		char byte;
		int main() {
			char *hint = (char *)WSET_HINTS_SHADOW + (size_t)&byte / 64;
			byte = 1;
			if (*hint) return 1;
			wset_touch(&byte, 1);
			return !*hint;
		}' >main.cc
	# shellcheck disable=SC2046
	c++ $(pkg-config --cflags --libs wset-touch) main.cc
	./a.out
}

test_the_shadow_is_wiped_small_and_never_dumped() {
	local flags

	program 'printf("%d\n", getpid()); fflush(stdout); return getchar() != EOF;'
	build cc main.c
	coproc ./a.out
	read -r pid <&"${COPROC[0]}"
	flags=$(sed -n '/^[0-9a-f]*-2007fe00000 /,/^VmFlags/p' "/proc/$pid/smaps" | tail -1)
	[[ $flags == *' dd'* && $flags == *' wf'* && $flags == *' nh'* ]]
}

# Were the shadow filled, the time limit would end it before memory ran out.
test_mlockall_does_not_fill_the_shadow() {
	program 'mlockall(MCL_CURRENT); return 0;'
	build cc main.c
	(ulimit -t 2 && ./a.out)
	cc main.c
	(ulimit -t 3 && under_tool ./a.out)
}

test_no_room_for_the_shadow_is_explained() {
	program 'return 0;'
	build cc main.c
	fails_with 'cannot map the hint shadow.*ulimit -v' \
		bash -c 'ulimit -v 1000000 && ./a.out'
	echo 'char large[3UL << 30];' >>main.c
	build cc -no-pie -mcmodel=medium main.c
	fails_with 'cannot map the hint shadow.*in use' ./a.out
}

test_builds_that_could_not_run_are_refused() {
	echo 'int x;' >main.c
	fails_with 'only x86-64' build cc -m32 -c main.c
	fails_with 'this sanitizer' build cc -fsanitize=address -c main.c
}

test_a_missing_package_is_named() {
	[[ $(PKG_CONFIG_LIBDIR=/nonexistent make -sC "$top/user/valgrind") == *'install valgrind'* ]]
	[[ $(make -sC "$top/user/gcc" GCC_HEADERS=/nonexistent) == *'plugin headers'*'make deps'* ]]
}

run_tests
