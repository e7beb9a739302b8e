#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make install" leaves. install/run proves the packages and a fresh clone.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

installed=$(mktemp -d)
trap 'rm -r "$installed"' EXIT
PATH=$installed/bin:$PATH
make -s -C "$top/packaging" install PREFIX="$installed"

# offers WORD...: what Tab gives at the end of "wsetctl WORD...".
offers() {
	local COMP_WORDS=(wsetctl "$@") COMP_CWORD=$# COMPREPLY

	# shellcheck source=packaging/wsetctl.bash
	. "$installed/share/bash-completion/completions/wsetctl"
	_wsetctl wsetctl "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	printf '%s\n' "${COMPREPLY[@]}" | sort
}

# The options that head a line below "Options:" or OPTIONS.
listed_options() {
	sed -n '/^Options:\|^OPTIONS/,$p' | grep -oP '^ {2,7}(-\w, )?\K--[\w-]+' | sort
}

test_help_manuals_and_completion_are_in_step() {
	local commands command options

	commands=$(cd "$top/user/cli" && printf '%s\n' cmd_*.c | sed 's/cmd_\(.*\)\.c/\1/')
	same "$commands" "$(offers '' | grep -v '^-')"
	same "$commands" "$(man -M "$installed/share/man" wsetctl | grep -oP 'wsetctl-\K\w+(?=\(1\))' | sort)"
	for command in $commands; do
		options=$(wsetctl "$command" --help | listed_options)
		[[ $options == *--help* ]]
		same "$options" "$(offers "$command" --)"
		same "$options" "$(man -M "$installed/share/man" --warnings \
			"wsetctl-$command" 2>>warnings | listed_options)"
	done
	same '' "$(<warnings)"
}

test_completion_knows_values() {
	touch one.wset
	same one.wset "$(offers report o)"
	same one.wset "$(offers diff one.wset o)"
	same one.wset "$(offers record -o o)"
	same one.wset "$(offers serve --textfile = o)"
	same manual "$(offers track --period m)"
	same total "$(offers series --level t)"
	same wsetctl "$(offers run -- wsetct)"
	grep -qx $$ <(offers track $$)
}

test_the_whole_manual_is_installed() {
	cmp "$top/README.md" "$installed/share/doc/wset/README.md"
	diff -r "$top/docs" "$installed/share/doc/wset/docs"
}

test_the_parts_are_found() {
	same 'ok ok' "$(wsetctl check --json | jq -r '[.checks[] |
		select(.name == "valgrind" or .name == "gcc_plugin").status] | join(" ")')"
	wsetctl=(wsetctl)
	use_fake_module
	grep -qx 'wset_up 1' <("${wsetctl[@]}" serve --once)
	test -f "$installed/lib/wset/preload/libwset-preload.so"
}

test_pkg_config_names_only_installed_files() {
	export PKG_CONFIG_PATH=$installed/lib/pkgconfig
	printf '#include <wset.h>\nint x;\nint main(void) { wset_touch(&x, 4); return x; }\n' >main.c
	build gcc -o main main.c
	./main
	fails_with '' grep -rF "$top" "$PKG_CONFIG_PATH"
}

test_the_unit_is_valid_and_its_options_are_accepted() {
	local unit=$installed/lib/systemd/system/wset-serve.service options

	same '' "$(systemd-analyze verify --man=no "$unit" 2>&1 | grep wset-serve)"
	grep -qxF "ExecStart=$installed/bin/wsetctl serve \$WSET_SERVE_OPTIONS" "$unit"
	read -ra options < <(grep -oP 'WSET_SERVE_OPTIONS=\K[^"]+' "$unit")
	use_fake_module
	rm module/version
	fails_with 'module is not loaded' "${wsetctl[@]}" serve "${options[@]}"
}

test_destdir_prefix_and_uninstall() {
	local variables=(-s -C "$top/packaging" DESTDIR="$PWD/a stage" PREFIX=/opt/w)

	make "${variables[@]}" install
	same 'a stage/opt/w' "$(echo a\ stage/*/*)"
	a\ stage/opt/w/bin/wsetctl --version >/dev/null
	fails_with '' grep -rlI "$PWD" 'a stage'
	make "${variables[@]}" uninstall
	same '' "$(find 'a stage' ! -type d)"
	fails_with 'absolute path' make "${variables[@]}" PREFIX=here install
}

test_dkms_gets_the_whole_source_of_the_module() {
	mkdir tree
	cp -r "$top"/{Kbuild,dkms.conf,include,kmod,packaging} tree
	mkdir -p tree/kmod/a/b
	touch tree/kmod/a/{Kbuild,b/probe.c} tree/kmod/gone.c
	install /dev/null tree/kmod/a/script
	make -s -C tree/packaging source PREFIX="$PWD/usr"
	rm tree/kmod/gone.c
	touch tree/kmod/a/{built.o,.built.o.cmd}
	make -s -C tree/packaging source PREFIX="$PWD/usr"
	diff -r -x packaging -x '*.o' -x '.*' tree usr/src/wset-*
	same '' "$(find usr -name '*built*')"
	test -x usr/src/wset-*/kmod/a/script
}

test_there_is_one_version() {
	local version

	version=$(wsetctl --version | awk 'NR == 1 { print $2 }')
	grep -qx "PACKAGE_VERSION=\"$version\"" "$installed/src/wset-$version/dkms.conf"
	[[ $(head -n 1 "$top/debian/changelog") == "wset ($version) "* ]]
}

run_tests
