# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts here share. Source it.

monitor=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=selftests/producers/lib.sh
. "$monitor/../producers/lib.sh"

wsetctl=("$(realpath -s "${WSETCTL:-$top/user/wsetctl}")")
promtool=$top/build/prometheus/promtool
export LC_ALL=C.UTF-8
# shellcheck disable=SC2034
mib=1048576

# at_end COMMAND: runs when the test ends, before those given earlier.
at_end() {
	endings="$1 2>/dev/null || :; ${endings-}"
	trap 'eval "$endings"' EXIT
}

# spawn COMMAND...: in the background until the test ends. $! is its PID.
spawn() {
	"$@" &
	at_end "{ kill $! && wait $!; }"
}

# await COMMAND...: until it succeeds, which it must within $PATIENCE seconds.
await() {
	local deadline=$((SECONDS + ${PATIENCE:-100}))

	until "$@" >awaited 2>&1; do
		if ((SECONDS > deadline)); then
			echo "never true: $*"
			cat awaited
			return 1
		fi
		sleep 0.1
	done
}

# same EXPECTED SEEN
same() {
	diff <(echo "$1") <(echo "$2")
}

# start_loop HOT COLD [CGROUP-DIRECTORY]: $! is its PID.
start_loop() {
	rm -f ready
	# shellcheck disable=SC2016
	spawn sh -c 'echo $$ >"$0" && exec "$@"' "${3:-.}/cgroup.procs" \
		"$monitor/loop" "$1" "$2" >ready
	await test -s ready
}

use_fake_module() {
	mkdir module
	echo 1 >module/version
	wsetctl=(env "FAKE_MODULE=$PWD/module" "LD_PRELOAD=$monitor/fake_module.so"
		"ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0" "${wsetctl[@]}")
}

# fake_target ID WORD...: see fake_module.c.
fake_target() {
	printf '%s' "${*:2}" >module/new
	mv module/new "module/$1"
}

# start_server OPTION...: sets $server and $url. Port 0 is any free one.
start_server() {
	spawn "${wsetctl[@]}" serve "$@" 2>server.log
	# shellcheck disable=SC2034
	server=$!
	await grep 'serving' server.log
	url=$(grep -o 'http://.*' server.log)
}

fetch() {
	curl --silent --show-error --noproxy '*' --globoff --max-time 100 "$@"
}

# scraped REGEX: a scrape, which is left in ./metrics, has such a line.
scraped() {
	fetch --fail --output metrics "$url" && grep -E "$1" metrics
}

# not_scraped REGEX
not_scraped() {
	scraped '^wset_up 1' && ! grep -E "$1" metrics
}

check_metrics() {
	"$promtool" check metrics <"$1"
}

# A tmux server of the test's own.
terminal() {
	tmux -u -f /dev/null -S "$PWD/tmux" "$@"
}

# start_top COLUMNS LINES OPTION...
start_top() {
	local command=("${wsetctl[@]}" top "${@:3}")

	# In sid, delscreen() does not free all that newterm() allocated.
	echo leak:libncursesw.so >leaks
	export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
	terminal new-session -d -x "$1" -y "$2" bash -c \
		"${command[*]@Q}; echo \"status \$?\"; read -r"
	at_end 'terminal kill-server'
}

press() {
	terminal send-keys "$@"
}

# shows PERL-REGEX: over the whole screen, with runs of blanks made one.
shows() {
	terminal capture-pane -p | tr -s ' ' >screen
	cat screen
	grep -Pzq "(?s)$1" screen
}

# start_prometheus INTERVAL: it scrapes $url, and evaluates the rules that we ship.
start_prometheus() {
	local target=${url#http://}

	cat >prometheus.yml <<-END
		global: {scrape_interval: $1, evaluation_interval: $1}
		rule_files: [$top/packaging/wset.rules.yml]
		scrape_configs:
		- {job_name: wset, static_configs: [{targets: ['${target%/*}']}]}
	END
	spawn "${promtool%/*}/prometheus" --web.listen-address 127.0.0.1:0 \
		--config.file prometheus.yml --storage.tsdb.path data 2>prometheus.log
	await grep 'Server is ready' prometheus.log
	api=http://$(grep -oP -m1 'msg="Listening on" address=\K\S+' prometheus.log)/api/v1
}

# answers QUERY VALUES: Prometheus has those values for it, a line each.
answers() {
	same "$2" "$(fetch --fail --data-urlencode "query=$1" "$api/query" |
		jq -r '.data.result[].value[1]')"
}
