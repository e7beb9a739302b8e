# SPDX-License-Identifier: GPL-2.0

TESTS := unions members ranges

include ../rules.mk

$(BINARIES): $(OUT)../harden/support/cgroup.o
