#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make lint" runs on the module's objects must catch a circle of calls.
check=$(realpath "$(dirname "$0")/../../scripts/check-layers")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
number=0

# object NAME CALLEE
object() {
	echo "void $2(void); void $1(void) { $2(); }" | cc -c -x c -o "$1.o" -
}

# judge NAME STATUS OBJECT...
judge() {
	"$check" "${@:3}" 2>/dev/null
	[[ $? == "$2" ]] || printf 'not '
	echo "ok $((++number)) $1"
}

object low outside
object middle low
object high middle
judge calls_may_go_down 0 low.o middle.o high.o
judge a_call_upwards_fails 1 low.o high.o middle.o
object low high
judge a_circle_fails 1 low.o middle.o high.o
echo "1..$number"
