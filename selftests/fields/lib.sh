# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of field counts and size ranges share. Source it.
# shellcheck source=selftests/producers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../producers/lib.sh"

fields=${producers%/*}/fields
# shellcheck disable=SC2034
samples=$fields/samples
wsetctl=${WSETCTL:-$top/user/wsetctl}

# counting COMPILER ARGUMENT...
counting() {
	build "$1" -fplugin-arg-wset-fields "${@:2}"
}

# record [OPTION...] -- COMMAND...: into the file "run".
record() {
	local status=0

	"$wsetctl" record -o run "$@" 2>record.log || status=$?
	((status == 0)) || tail -n 1 record.log
	return $status
}

# report OPTION...
report() {
	"$wsetctl" report run "$@" 2>report.log || { cat report.log >&2 && false; }
}

# same SEEN EXPECTED
same() {
	[[ $1 == "$2" ]] || { printf 'got:\n%s\nnot:\n%s\n' "$1" "$2" && false; }
}

# structs FILTER: a sorted line "NAME: FILTER FILTER..." for each, over its fields.
structs() {
	report --fields --all --json |
		jq -r ".structs[] | \"\(.name): \([.fields[] | $1] | join(\" \"))\"" |
		LC_ALL=C sort
}

# counts: "NAME: FIELD=COUNT..." for each struct.
counts() {
	structs '"\(.name)=\(.count)"'
}
