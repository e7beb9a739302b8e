#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's Prometheus, with the rules that we ship.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_rules() {
	"$promtool" check rules --lint-fatal "$top/packaging/wset.rules.yml" >/dev/null
	"$promtool" test rules "$monitor/rules.yml"
}

test_prometheus_scrapes_and_series_end() {
	use_fake_module
	fake_target 1 10 process 100 29 exact 'd"b'
	fake_target 2 0 cgroup 100 13 exact /web
	# Sums leave out the second of these, whose process is in the first.
	fake_target 3 20 cgroup 0 1 exact /db
	fake_target 4 20 process 100 1 exact member
	start_server --listen 0
	start_prometheus 1s
	await answers 'wset_working_set_bytes{comm="d\"b", window="1.28s"}' $((32 * mib))
	await answers 'instance:wset_cold_lower_bound_bytes:sum{window="1.28s"}' $(((68 + 84) * mib))
	await answers 'cgroup:wset_working_set_bytes:max1d{cgroup="/web", window="0.02s"}' $((13 * mib))
	rm module/[134]
	await answers 'count(wset_processes)' 1
}

run_tests
