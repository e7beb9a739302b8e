#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The names in real recordings, of programs that are built in several ways.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/lib.sh"

source=$here/samples/inlined.c
options=()

# record COMMAND...: leaves the row of the samples' allocation in ./row. The
# program is gone before the report, which must not need it.
record() {
	"$wsetctl" record --stacks "${options[@]}" -o recording -- "$@" 2>said || { cat said && return 1; }
	rm -f program
	"$wsetctl" report recording --stacks --json |
		jq '.stacks.rows[] | select(.allocated_bytes == 1234567)' >row
}

# frames JQ: of the innermost four, on one line.
frames() {
	jq -r "[.frames[:4][] | $1] | join(\" \")" row
}

line_in() {
	grep -n "/\* in $1 \*/" "$source" | cut -d: -f1
}

has_every_name() {
	same 0 "$(grep -c 'missing debug' said)"
	same 'innermost middle host main' "$(frames .function)"
	same 'true true false false' "$(frames .inlined)"
	same "$(line_in innermost) $(line_in middle) $(line_in host) $(line_in main)" \
		"$(frames .line)"
	same 'false false false false' "$(frames .incomplete)"
	same "$source $source $source $source" "$(frames .file)"
}

# separate FILE: moves the program's debug information and symbols there.
separate() {
	objcopy --only-keep-debug --compress-debug-sections program "$1"
	objcopy --strip-all --add-gnu-debuglink="$1" program
}

test_inlined_frames_files_and_lines() {
	gcc -O2 -g -o program "$source"
	record ./program
	has_every_name
}

test_a_fixed_address_and_dwarf_4_without_aranges() {
	gcc -O2 -gdwarf-4 -no-pie -o program "$source"
	objcopy --remove-section .debug_aranges program
	record ./program
	has_every_name
}

test_a_debug_file_by_its_link_and_checksum() {
	gcc -O2 -g -Wl,--build-id=none -o program "$source"
	mkdir .debug
	separate .debug/program.debug
	record ./program
	has_every_name
}

test_a_debug_file_by_build_id() {
	gcc -O2 -o program "$source"
	record ./program
	true_of row 'first(.frames[] | select(.function == "__libc_start_call_main")).line > 0'
}

test_the_debug_file_of_another_build_is_ignored() {
	gcc -O2 -g -o program "$source"
	separate program.debug
	gcc -O1 -g -o program.debug "$source"
	record ./program
	true_of row '.name | endswith(";[program];[program]")'
}

test_symbols_without_dwarf() {
	gcc -O2 -o program "$source"
	record ./program
	true_of row '.name | endswith(";main;host")' '.frames[0].line == null'
}

test_symbols_from_minidebuginfo() {
	gcc -O2 -o program "$source"
	objcopy --only-keep-debug program symbols
	xz -0 symbols
	objcopy --strip-all --add-section .gnu_debugdata=symbols.xz program
	record ./program
	true_of row '.name | endswith(";main;host")'
}

# Which formats can be read depends on the version of libdw.
is_read_or_said() {
	record ./program
	if grep -q "missing debug information of $PWD/program" said; then
		same 'host main' "$(jq -r '[.frames[].function | select(IN("host", "main"))] | join(" ")' row)"
		true_of row '.frames[0].incomplete and (.frames[-2].incomplete | not)'
	else
		has_every_name
	fi
}

test_debug_information_is_not_dropped_silently() {
	gcc -O2 -g -gsplit-dwarf -o program "$source"
	rm ./*.dwo
	is_read_or_said
}

test_a_package_of_split_dwarf() {
	gcc -O2 -gdwarf-4 -gsplit-dwarf -o program "$source"
	dwp -e program
	rm ./*.dwo
	is_read_or_said
	same "$source $(line_in innermost)" "$(jq -r '.frames[0] | "\(.file) \(.line)"' row)"
	! pkg-config --atleast-version 0.191 libdw || has_every_name
}

test_split_dwarf_with_a_prefix_map() {
	gcc -O2 -g -gsplit-dwarf -ffile-prefix-map="$PWD"=. -o program "$source"
	record ./program
	has_every_name
}

test_sections_that_zstd_has_packed() {
	gcc -O2 -g -o program "$source"
	objcopy --compress-debug-sections=zstd program
	readelf -t program >sections
	has sections ZSTD
	record ./program
	has_every_name
}

test_a_damaged_zstd_section_is_named() {
	local offset

	gcc -O2 -g -o program "$source"
	objcopy --compress-debug-sections=zstd program
	offset=$(objdump -h program | awk '$2 == ".debug_info" { print $6 }')
	printf 'junk' | dd of=program bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
	record ./program
	has said "missing debug information of $PWD/program"
}

# The layers are on two file systems, so stat() gives another device than the
# mapping has. The namespace lasts until the recorder has met the program.
test_a_program_on_overlayfs() {
	local build_id

	unshare -rm true || skip_test "needs user namespaces"
	mkdir lower top merged
	for build_id in sha1 none; do
		rm -f recording
		gcc -O2 -g -Wl,--build-id=$build_id -o lower/program "$source"
		# shellcheck disable=SC2016
		record unshare -rm sh -c 'mount -t tmpfs none top && mkdir top/upper top/work &&
			mount -t overlay -o lowerdir=lower,upperdir=top/upper,workdir=top/work \
				none merged && merged/program &&
			for try in $(seq 100); do
				"$0" report recording --stacks --folded 2>&1 | grep -q " 1234567$" && break
				sleep 0.1
			done' "$wsetctl"
		has_every_name
	done
}

test_cxx_is_demangled() {
	g++ -O2 -g -o program "$here/samples/mangled.cc"
	record ./program
	true_of row '.symbol == "shop::Basket<char>::fill(unsigned long)"' \
		'.name | contains(";main;shop::open(int);shop::Basket<char>::fill")' \
		'any(.frames[]; .inlined and .function ==
			"std::vector<char, std::allocator<char> >::resize(unsigned long)")'
	"$wsetctl" report recording --stacks --top 1 --frames 2 >text
	has text '^ +\.\.\. [0-9]+ frames of the standard library$' '^ +shop::open' ' more frames '
	same 0 "$(grep -cE '^ +(std::|main )' text)"
	"$wsetctl" report recording --stacks --top 1 --frames all >text
	has text '^ +std::vector.*::resize' '^ +_start '
	fails_with 'frames' "$wsetctl" report recording --stacks --frames 0
}

# The client library would make its cache before it asked any server.
test_debuginfod_is_never_asked() {
	gcc -O2 -s -o program "$source"
	DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache record ./program
	true_of row '.allocations == 1'
	[[ ! -e cache ]]
}

test_debuginfod_is_asked_on_request() {
	local served

	gcc -O2 -g -o program "$source"
	served=server/buildid/$(readelf -n program | awk '/Build ID/ { print $3 }')
	mkdir -p "$served"
	objcopy --only-keep-debug program "$served/debuginfo"
	strip -o stripped program
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	options=(--debuginfod)
	record ./stripped
	has_every_name
	rm -r cache
	gcc -O1 -g -o "$served/debuginfo" "$source"
	record ./stripped
	has said "missing debug information of $PWD/stripped: no server"
	true_of row '.name | endswith(";[stripped];[stripped]")'
	DEBUGINFOD_URLS='' fails_with 'needs a server' "$wsetctl" record --debuginfod -o none -- true
}

test_three_paths_with_and_without_frame_pointers() {
	local program

	for program in paths-with-fp paths-without-fp; do
		"$wsetctl" record --stacks -o recording -- "$here/$program" 1 2>said
		"$wsetctl" report recording --stacks --json >json
		true_of json '[through("^_start;.*;main;path_(all|quarter|none);make$")[] |
			.allocated_bytes] == [(1, 1, 1) | mib]'
	done
}

run_tests
