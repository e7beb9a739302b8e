# SPDX-License-Identifier: GPL-2.0

obj-m := wset.o
wset-y := $(addprefix kmod/, \
	main.o registry.o target.o follow.o tick.o clock.o process.o probe.o sleep.o \
	group.o member.o kin.o round.o sharing.o union.o \
	watch.o scan.o peek.o census.o walk.o hold.o ticket.o pace.o x86.o canary.o \
	hints.o commit.o space.o memory.o \
	levels.o ranks.o windows.o series.o figure.o budget.o stream.o \
	netlink.o dump.o request.o message.o debugfs.o)

ccflags-y := -I$(src)/include -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Stable kernels got this in a backport, so the version does not tell.
ccflags-y += $(shell grep -qsw hugetlb_pmd_shared \
	$(srctree)/include/linux/hugetlb.h && echo -DWSET_HAVE_HUGETLB_PMD_SHARED)

ifeq ($(WSET_COVERAGE),1)
GCOV_PROFILE := y
endif
