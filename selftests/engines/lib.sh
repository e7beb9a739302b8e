# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of the engines share. Source it.

engines=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=selftests/producers/lib.sh
. "$engines/../producers/lib.sh"

as_user=()
((EUID)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# Copies what the tests run to where nobody can reach it, as $stage.
make_stage() {
	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	cp "${WSETCTL:-$top/user/wsetctl}" "$engines"/subject-* "$stage"
	(cd "$top/user" && cp -P --parents flush/*.so preload/*.so gcc/wset.so \
		valgrind/{wset-amd64-linux,launcher,*.so} "$stage")
	chmod -R a+rX "$stage"
	PATH=$stage:$PATH
}

# unprivileged COMMAND...: as nobody, if we are root, in a directory it can write.
unprivileged() {
	chmod a+x ..
	chmod a+rwx .
	"${as_user[@]}" "$@"
}

# measure ARGUMENT...: leaves the target that "run" reports in the file "target".
measure() {
	rm -f report.json
	unprivileged wsetctl run --json --samples -o report.json "$@" >/dev/null ||
		(($? == ${status:-0}))
	jq '.targets[0]' report.json >target
}

# is EXPECTED FILTER [FILE]
is() {
	local seen

	seen=$(jq -c "$2" "${3:-target}")
	[[ $seen == "$1" ]] || { echo "$2 is $seen, not $1" && return 1; }
}

# between LOW HIGH FILTER [FILE]
between() {
	local seen

	seen=$(jq "$3" "${4:-target}")
	((seen >= $1 && seen <= $2)) ||
		{ echo "$3 is $seen, not from $1 to $2" && return 1; }
}

# has PATTERN FILE: as if it were one line.
has() {
	[[ $(tr -s ' \n' ' ' <"$2") =~ $1 ]] || { echo "no '$1' in:" && cat "$2" && return 1; }
}

# sql ROWS: sets $sql to a run of sqlite3 that is the same each time.
sql() {
	# shellcheck disable=SC2034 # for the caller
	sql=(sqlite3 -init /dev/null :memory: ".parameter set @rows $1" '.read work.sql')
	cp "$(find "$engines" "$engines/../bench/hints" -name work.sql -print -quit 2>/dev/null)" .
}
