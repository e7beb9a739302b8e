# SPDX-License-Identifier: GPL-2.0
# Groups and cgroups through wsetctl, or $WSETCTL.

NATIVE_TESTS := advice
TESTS := groups
SERVICE_TESTS := workloads.sh servers.sh
PROGRAMS := crew

include ../rules.mk

$(OUT)advice $(OUT)groups: $(OUT)invoke.o
$(OUT)groups: $(OUT)cgroup.o

$(OUT)invoke.o: ../cli/invoke.c
	$(compile)

$(OUT)cgroup.o: ../harden/support/cgroup.c
	$(compile)

# Made here, since a guest would take a minute over it.
all: database.tar.zst
CLEAN += database.tar.zst

database.tar.zst: make-database database.sql
	@./make-database $@

.PHONY: bench
bench: database.tar.zst
	$(MAKE) -C $(TOP)/user cli
	../guest/run -w -t 600 '$(CURDIR)/bench-advice postgres redis'
