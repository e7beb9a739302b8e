# SPDX-License-Identifier: GPL-2.0
# Groups and cgroups through wsetctl, or $WSETCTL.

NATIVE_TESTS := advice
TEST_GEN_PROGS := groups
SERVICE_TESTS := workloads.sh servers.sh databases.sh
TEST_GEN_FILES := crew
TEST_FILES := lib.sh database.tar.zst
TEST_INCLUDES := ../producers/lib.sh ../cli/workload

include ../rules.mk

$(OUT)advice $(OUT)groups: $(OUT)invoke.o
$(OUT)groups: $(OUT)cgroup.o

$(OUT)invoke.o: ../cli/invoke.c
	$(compile)

$(OUT)cgroup.o: ../harden/support/cgroup.c
	$(compile)

# Made here, since a guest would take a minute over it.
all: database.tar.zst
EXTRA_CLEAN += database.tar.zst

database.tar.zst: make-database database.sql
	@./make-database $@

EXTRA_CLEAN += Heap.class

Heap.class: Heap.java
	javac -Xlint:all -Werror $<

.PHONY: bench
bench: database.tar.zst crew Heap.class
	$(MAKE) -C $(TOP)/user cli
	../guest/run -w -t 1200 '$(CURDIR)/bench-advice postgres redis sqlite copied \
		spike lazy burst jvm hugetlb'
	../guest/run -w -t 1200 '$(CURDIR)/bench-curve sqlite rows keys'
	../guest/run -w 'WSET_SLOW=1 $(CURDIR)/databases.sh'
