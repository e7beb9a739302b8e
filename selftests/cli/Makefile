# SPDX-License-Identifier: GPL-2.0
# The real wsetctl, or $WSETCTL, against the loaded module.

TESTS := commands errors run
PROGRAMS := workload

include ../rules.mk

$(addprefix $(OUT),$(TESTS)): $(OUT)invoke.o
