# SPDX-License-Identifier: GPL-2.0
# The real wsetctl, or $WSETCTL, against the loaded module.

TEST_GEN_PROGS := commands errors huge run
TEST_GEN_FILES := workload

include ../rules.mk

$(TEST_BINARIES): $(OUT)invoke.o
