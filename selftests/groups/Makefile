# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := unions residence members ranges overlap owned events files
LONG_TESTS := idle_ages

include ../rules.mk

$(BINARIES): $(OUT)../harden/support/cgroup.o
