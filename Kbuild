# SPDX-License-Identifier: GPL-2.0

obj-m := wset.o
wset-y := $(addprefix kmod/, \
	main.o registry.o target.o follow.o tick.o clock.o process.o probe.o sleep.o \
	group.o member.o kin.o round.o sharing.o union.o \
	watch.o scan.o peek.o census.o walk.o hold.o ticket.o pace.o x86.o tlb.o canary.o kvm.o \
	hints.o commit.o space.o memory.o \
	levels.o ranks.o windows.o series.o figure.o budget.o stream.o \
	netlink.o dump.o request.o message.o debugfs.o)

ccflags-y := -I$(src)/include -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# One header for each test of features.c, and one that gathers them.
features := $(shell sed -n 's/^.ifdef TRY_//p' $(src)/kmod/features.c)
feature-headers := $(features:%=have-%.h)
targets += $(feature-headers) wset_features.h
ccflags-y += -I$(obj)

quiet_cmd_feature = TRY     $*
      cmd_feature = \
	if $(CC) $(filter-out -Wp$(comma)-M%,$(c_flags)) -w -DTRY_$* \
		-fsyntax-only $< 2>/dev/null; \
	then echo '$(pound)define WSET_HAVE_$*'; fi > $@

$(obj)/have-%.h: $(src)/kmod/features.c \
		$(objtree)/include/generated/utsrelease.h \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,feature)

quiet_cmd_features = GEN     $@
      cmd_features = cat $(real-prereqs) > $@

$(obj)/wset_features.h: $(addprefix $(obj)/,$(feature-headers)) FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(wset-y)): $(obj)/wset_features.h

ifeq ($(WSET_COVERAGE),1)
GCOV_PROFILE := y
endif
