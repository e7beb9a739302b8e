# SPDX-License-Identifier: GPL-2.0
# Comparing recordings, and wset_tick().

NATIVE_TESTS := verdicts

include ../rules.mk
