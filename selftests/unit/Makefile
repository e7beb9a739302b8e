# SPDX-License-Identifier: GPL-2.0
# Native tests: kmod_* of the module's arithmetic, user_* of user/.

KMOD_TESTS := $(basename $(wildcard kmod_*.c))
USER_TESTS := $(basename $(wildcard user_*.c))
NATIVE_TESTS := $(KMOD_TESTS) $(USER_TESTS) tally.sh layers.sh
LIBRARIES = $(LIBWSETCTL)

include ../rules.mk

LIBWSETCLI := $(PRODUCTS)/user/libwsetcli.a
RIG := $(OUT)rig.o $(OUT)fake_kernel.o
ARITHMETIC := $(patsubst %,$(OUT)module-%.o, \
	budget figure file_levels generations levels retired sample_ext \
	sample_mask series windows)

$(addprefix $(OUT),$(USER_TESTS)): $(LIBWSETCLI)
$(addprefix $(OUT),$(KMOD_TESTS)): $(ARITHMETIC) $(RIG)
$(ARITHMETIC) $(RIG) $(KMOD_TESTS:%=$(OUT)%.o): \
	private CPPFLAGS += -I$(TOP)/user/lib/engine/shim -I$(TOP)/kmod

$(ARITHMETIC): $(OUT)module-%.o: $(TOP)/kmod/count/%.c
	$(compile)

$(LIBWSETCLI): wsetctl ;

.PHONY: wsetctl
wsetctl: $(LIBWSETCTL)
	@$(MAKE) -s -C $(TOP)/user cli $(VARIANT_ARGUMENTS)
