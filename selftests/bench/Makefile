# SPDX-License-Identifier: GPL-2.0
# The cost of wset beside its peers: see "bench --help".

PROGRAMS := bench

include ../rules.mk

$(OUT)bench: $(patsubst %.c,$(OUT)%.o,$(wildcard *.c)) \
	$(addprefix $(OUT)../harden/support/,cgroup.o module.o)
