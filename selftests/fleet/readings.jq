# SPDX-License-Identifier: GPL-2.0
# The words in which the long runs judge their readings.

def check(condition; text): (if condition then "" else "NOT SO: " end) + text;
def kib: "\(. / 1024 | round) KiB";
def mib: "\(. / 104857.6 | round / 10) MiB";
def median: sort | .[length / 2 | floor];
def seconds: (.end_ns - .start_ns) / 1e9;

# The readings between two fractions of their number.
def part(from; to): .[(length * from | floor):(length * to | ceil)];

# Memory comes and goes with what is mapped, so the typical late reading is held
# against the highest early one. Steady growth fails that.
def is_level(name; early; late; slack):
	(early | max) as $before | (late | median) as $after |
	check($after <= $before * 1.1 + slack;
		"\(name) is level: at most \($before | kib), and later about \($after | kib)");

# Of a target: each flag that a kept sample or a last one has.
def flags: [.levels[] | .flags[]?, (.flag_counts | to_entries[] | select(.value > 0).key)] | unique;

# These three tell of the guest's clock and the program, not of the figures.
def has_no_flag:
	(map(flags[]) | unique) as $seen |
	check($seen - ["partial", "stretched", "exec"] == [];
		"no flag puts a figure in doubt; seen: \($seen)");
