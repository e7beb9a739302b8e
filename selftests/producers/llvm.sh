#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Clang and rustc make hints, from the flags and with the tools that the manual has.
# shellcheck disable=SC2317 # run_tests finds the functions
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "$0")/lib.sh"

export LC_ALL=C
samples=$producers/samples
wsetctl=${WSETCTL:-$top/user/wsetctl}
read -ra flags < <(pkg-config --cflags --libs wset-llvm)
use_llvm

# agrees PLAIN REBUILT: in output, and to 5% in the lines of heap and globals.
agrees() {
	local hinted traced

	head -c 9000 "$top/COPYING" >text
	cmp <("$1" <text) <("$2" <text)
	hinted=$(plugin_lines "$2" <text)
	traced=$(traced_heap_lines "$1" <text)
	echo "$hinted lines by the pass, $traced by lackey"
	within 5 "$hinted" "$traced"
}

test_known_lines_have_hints_and_no_others() {
	local how

	for how in -O0 -O2 '-O3 -flto' '-O2 -static' '-O2 -D_FORTIFY_SOURCE=2'; do
		# shellcheck disable=SC2086
		"$clang" -Werror $how "${flags[@]}" "$samples/strides.c"
		./a.out || { echo "with $how" && false; }
	done
}

test_a_library_needs_no_rebuilt_program() {
	"$clang" -O2 -shared -fPIC -Dmain=check "${flags[@]}" -o libstrides.so \
		"$samples/strides.c"
	echo 'int check(int, char **); int main(int n, char **v) { return check(n, v); }' >main.c
	cc main.c ./libstrides.so
	./a.out
	"$clang" main.c ./libstrides.so "${flags[@]}"
	./a.out
}

test_a_programs_own_names_are_left_alone() {
	echo 'long send(long a) { return a + 1; }' >own.c
	echo 'long send(long); int main(void) { return send(1L << 60) != (1L << 60) + 1; }' >main.c
	"$clang" "${flags[@]}" main.c own.c
	./a.out
}

test_cmake_builds_cxx_that_agrees_with_lackey() {
	cat >CMakeLists.txt <<-EOF
		cmake_minimum_required(VERSION 3.13)
		project(words CXX)
		add_executable(words "$samples/words.cc")
	EOF
	CXX=$clangxx CXXFLAGS=$(pkg-config --cflags wset-llvm) \
	LDFLAGS=$(pkg-config --libs wset-llvm) \
		cmake -B build -DCMAKE_BUILD_TYPE=Release >/dev/null
	cmake --build build >/dev/null
	"$clangxx" -O3 -o plain "$samples/words.cc"
	agrees ./plain build/words
}

test_cargo_builds_rust_that_agrees_with_lackey() {
	mkdir src
	cp "$samples/words.rs" src/main.rs
	echo 'fn main() {}' >build.rs
	printf '[package]\nname = "words"\nversion = "1.0.0"\nedition = "2021"\n' >Cargo.toml
	RUSTFLAGS=$(pkg-config --variable=rustflags wset-llvm) \
		CARGO_HOME=$PWD cargo build -q --release --offline
	rustc -O --edition 2021 -o plain src/main.rs
	agrees ./plain target/release/words
}

test_the_flags_for_gcc_name_those_for_clang() {
	local compiler

	echo 'int main(void) { return 0; }' >main.c
	for compiler in clang "$clang"; do
		fails_with 'are for GCC.*wset-llvm' build "$compiler" main.c
	done
}

test_the_valgrind_tool_runs_clangs_dwarf_5() {
	echo 'int helper(int); int main(void) { return helper(0); }' >a.c
	echo 'int helper(int x) { int s = 0; for (int i = 0; i < x; i++) s += i * x; return s; }' >b.c
	clang -gdwarf-5 a.c b.c
	under_tool ./a.out 2>said
	[[ ! -s said ]]
	(($(tool_lines ./a.out) > 0))
}

# finding NAME: what check says of it.
finding() {
	jq -r ".checks[] | select(.name == \"$1\") | \"\(.status): \(.message)\"" checks
}

test_check_tries_the_flags() {
	"$wsetctl" check --json >checks || :
	[[ $(finding clang) == 'ok: clang'*' makes hints'* ]]
	[[ $(finding rustc) == 'ok: rustc makes hints'* ]]

	# One compiler refuses the flags; the other takes them, to no effect.
	mkdir bin
	ln -s "$(command -v pkg-config)" "$(command -v mktemp)" "$(command -v rm)" bin
	printf '#!/bin/sh\necho unknown option >&2; exit 1\n' >bin/rustc
	# shellcheck disable=SC2016
	printf '#!/bin/bash\nPATH=%q exec %q "${@/--config=*/-w}"\n' "$PATH" "$clang" >bin/clang
	chmod +x bin/{rustc,clang}
	PATH=$PWD/bin "$wsetctl" check --json >checks || :
	[[ $(finding rustc) == 'warning: rustc makes no hints: unknown option' ]]
	[[ $(finding clang) == 'warning: clang makes no hints: '*'wrong hints' ]]
}

run_tests
