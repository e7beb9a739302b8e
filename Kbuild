# SPDX-License-Identifier: GPL-2.0

obj-m := wset.o
# In layers: an object calls only those before it, which scripts/lint checks.
wset-y := $(addprefix kmod/, \
	quota.o resched.o work.o probe.o \
	$(addprefix count/, sample_mask.o retired.o generations.o levels.o \
		figure.o sample_ext.o file_levels.o series.o windows.o budget.o) \
	subscriber.o \
	$(addprefix arch/, x86.o x86_tlb.o) \
	$(addprefix mm/, walk.o mmap_lock.o anon.o tables.o invalidate.o \
		file_id.o extents.o harvest.o hints.o clear_refs.o kvm.o split.o \
		scan_entry.o scan.o resident.o publish.o read.o source.o) \
	$(addprefix task/, process.o idle.o reads.o) \
	$(addprefix cache/, name.o cache.o probes.o) \
	$(addprefix target/, clock.o stream.o vacancy.o shared_set.o shares.o \
		files.o splits.o aging.o collect.o space.o member.o membership.o \
		update.o thinning.o rotation.o idle_ages.o tick.o target.o \
		snapshot.o registry.o) \
	$(addprefix abi/, request.o message.o dump.o netlink.o debugfs.o) \
	main.o)

ccflags-y := -I$(src)/include -I$(src)/kmod -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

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
