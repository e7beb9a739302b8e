# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of the guide share. Source it.

guide=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=selftests/monitor/lib.sh
. "$guide/../monitor/lib.sh"

PATH=${wsetctl[0]%/*}:$PATH

# page NAME: its path. An installed tree has the pages beside the tests.
page() {
	find "$guide" "$top/docs" -name "$1.md" -print -quit
}

# follow NAME: runs all the sh blocks of that page in one shell. Leaves what they
# print in ./printed, and what the page says that they print in ./shown.
follow() {
	local status=0

	awk '/^```/ { into = into ? "" : $0 == "```sh" ? "commands" : "shown"; next }
		into { print >into }' "$(page "$1")"
	# timeout leads a process group, which has what a failure leaves running.
	timeout 300 bash -e commands >printed 2>&1 &
	wait $! || status=$?
	kill -- -$! 2>/dev/null || :
	cat printed
	return $status
}

# says PATTERN: both of those do, with each run of blanks and newlines as one blank.
says() {
	local file

	for file in printed shown; do
		tr -s ' \n' ' ' <$file | grep -qP "$1" ||
			{ echo "$file: no '$1'" && return 1; }
	done
}

# says_between LOW HIGH PATTERN: in both, each match of it is a number in that range.
says_between() {
	local file

	for file in printed shown; do
		tr -s ' \n' ' ' <$file | grep -oP "$3" |
			awk -v low="$1" -v high="$2" '$0 < low || $0 > high { exit 1 }' ||
			{ echo "$file: '$3' is not from $1 to $2" && return 1; }
	done
}

# keys_are_documented ARGUMENT...: those that wsetctl prints for them with --json.
keys_are_documented() {
	local missing

	"${wsetctl[@]}" "$1" --json "${@:2}" >document.json || (($? == 1))
	jq -er '[.. | objects | keys[]] | unique[]' document.json >keys
	grep -qx version keys
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	missing=$(grep -vxFf <(grep -oP '`\K\w+(?=`)' "$(page json)") keys) || return 0
	echo "json.md lacks, of $1: ${missing//$'\n'/ }"
	return 1
}
