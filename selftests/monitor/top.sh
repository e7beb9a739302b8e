#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# wsetctl top, in tmux.
# shellcheck source=selftests/monitor/lib.sh
. "$(dirname "$0")/lib.sh"

# Each order puts them differently. At level 3 they are 48%, 75% and 73% cold.
three_targets() {
	use_fake_module
	fake_target 1 300 process 200 100 exact beta
	fake_target 2 100 process 100 22 exact gamma
	fake_target 3 200 process 50 10 exact alpha
	fake_target 4 400 exited 900 900 exact gone
}

test_a_row_has_levels_rss_cold_share_and_history() {
	three_targets
	start_top 80 24 --level 3
	await shows '^3 targets.*PID NAME 20 ms \[1.28 s\] total RSS COLD HISTORY\n'
	await shows '\n 300 beta 100 MiB 103 MiB 107 MiB 200 MiB 49% ▁▂▃▄▅▆▇█\n'
	fails_with '' grep gone screen
	press 0
	await shows '\[20 ms\].* beta [^\n]* 50% '
	press 6
	await shows ' beta 100 MiB - 107 MiB 200 MiB -\n'
	press q
	await shows 'status 0'
}

test_figures_that_are_not_exact_are_marked() {
	use_fake_module
	fake_target 1 10 process 100 47 sampled thinned
	fake_target 2 20 process 100 7 disturbed reclaimed
	start_top 80 24
	await shows 'thinned ~47.0 MiB ~50.0 MiB ~54.0 MiB 100 MiB ~50% '
	await shows 'reclaimed >~7.00 MiB >~10.0 MiB >~14.0 MiB 100 MiB - '
}

test_the_page_cache_is_beside_the_chosen_level() {
	use_fake_module
	fake_target 1 10 process 100 7 reader sql
	fake_target 2 20 process 100 27 blind old
	fake_target 3 30 process 100 17 split kv
	fake_target 4 40 process 100 9 huge heap
	start_top 80 24 --level 3
	await shows 'Level 3: 5.00 MiB only written\n PID NAME \[1.28 s\] CACHE SUM RSS COLD HISTORY\n'
	await shows 'sql 10.0 MiB 40.0 MiB 50.0 MiB 100 MiB.*old 30.0 MiB not seen - .*kv 20.0 MiB - - '
	press Enter
	await shows 'LAST CACHE SUM PEAK LIVE COLD\n.*total 14.0 MiB 40.0 MiB 54.0 MiB 24.0 MiB 14.0 MiB 86%\nLevel 3: 5'
	press Left Down Down
	await shows 'Level 3: ~4.00 MiB used \(95%: 3.00 MiB to 5.00 MiB\)'
	press Down
	await shows 'see --split-huge, --no-huge-pages'
}

test_sorting() {
	three_targets
	fake_target 5 500 process 400 1 exact delta
	start_top 80 24
	await shows 'by touched.*beta.*gamma.*alpha.*delta'
	press s
	await shows 'by rss.*delta.*beta.*gamma.*alpha'
	press s
	await shows 'by cold.*delta.*gamma.*alpha.*beta'
	press s
	await shows 'by name.*alpha.*beta.*delta.*gamma'
	press s
	await shows 'by pid.*gamma.*alpha.*beta.*delta'
	press r
	await shows 'by pid, reversed.*delta.*beta.*alpha.*gamma'
	press q
	await shows 'status 0'
}

test_targets_come_change_and_go() {
	use_fake_module
	start_top 80 24 --interval 100ms --level 0
	await shows 'No target runs'
	press Down Enter End
	fake_target 1 10 process 100 30 exact late
	await shows 'late 30.0 MiB'
	fake_target 1 10 process 100 60 exact late
	await shows 'late 60.0 MiB'
	press Enter
	await shows 'PID 10, RSS 100 MiB: late'
	rm module/1
	await shows 'has exited'
	press Escape
	await shows 'No target runs'
	rm module/version
	await shows 'module is not loaded.*status 1'
}

test_an_opened_target_shows_its_mappings() {
	local pid

	three_targets
	start_loop 1 23
	pid=$!
	fake_target 5 "$pid" tree 999 15 exact looper
	start_top 80 24
	await shows looper
	press Down Down Enter
	await shows 'Tree of 1 running, RSS 24\.\d MiB: looper.*\n 1 80 ms 16.0 MiB 26.0 MiB '
	await shows 'Idle for 1 min: 959 MiB; for 10 s: 969 MiB; for 5 s: 979 MiB; for 1 s: 989 MiB\n'
	await shows "MAPPING\n ?$pid [0-9a-f]{12} rw-p 24.0 MiB 24.0 MiB 24.0 MiB 0 B \[anonymous\]\n.*libc"
	press End
	await shows 'MAPPING\n(?![^\n]*24.0 MiB)'
	press Left
	await shows '4 targets'
}

test_resizing() {
	local id size

	use_fake_module
	for id in {10..39}; do
		fake_target "$id" "$id" process 100 "$id" exact "job$id"
	done
	start_top 80 24 --sort pid --interval 1h --level 0
	await shows 'job10.*job29 [^\n]*\nq quit'
	press End
	for size in 1x1 200x3 9x40; do
		terminal resize-window -x "${size%x*}" -y "${size#*x}"
		press Enter Escape r r
	done
	terminal resize-window -x 60 -y 6
	await shows 'HISTORY\n 38 job38 38.0 MiB 100 MiB[^\n]*\n 39 job39 [^\n]*\nq quit'
	terminal resize-window -x 160 -y 50
	await shows '80 ms 320 ms 1.28 s 5.12 s 20.48 s 81.92 s total.*job10.*job39'
}

test_names_stay_text() {
	use_fake_module
	fake_target 1 10 process 100 30 exact $'a\e[2Jb\n'
	fake_target 2 20 process 100 20 exact '日本語日本'
	fake_target 3 0 cgroup 100 10 exact /machine.slice/very/deep/down/web.scope
	start_top 120 24 --level 0
	await shows 'a\\033\[2Jb\\012 30.0 MiB.*日本語日本 20.0 MiB.*cgroup web.scope 10.0 MiB'
}

test_json_and_bad_input() {
	three_targets
	same "[\"alpha\",$((50 * mib)),2560,$((40 * mib)),null]" \
		"$("${wsetctl[@]}" top --json --sort NAME | jq -c '.targets[0] |
			[.comm, .resident_bytes, .levels[0].pages.value,
			 .levels[0,6].cold_lower_bound_bytes]')"
	fails_with 'needs a terminal.*--json' "${wsetctl[@]}" top
	fails_with 'no order; give touched' "${wsetctl[@]}" top --sort size
	wsetctl=(env TERM=no-such "${wsetctl[@]}")
	start_top 80 24
	await shows 'set TERM.*status 1'
}

run_tests
