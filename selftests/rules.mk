# SPDX-License-Identifier: GPL-2.0
#
# A directory of selftests sets some of these, then includes this file, which
# includes kselftest's lib.mk. Every test prints TAP.
#
#   TEST_GEN_PROGS  tests of the module, built from NAME.c: run in every guest
#   TEST_PROGS      the same, but scripts
#   CHECKING_TESTS  more of either kind, for the checking kernel: SUITE=checking
#   SERVICE_TESTS   more, which run real programs and servers: SUITE=service
#   LONG_TESTS      more, which depend little on the kernel: in both of those
#   TEST_GEN_FILES  programs that all those need, built from NAME.c
#   TEST_FILES      other files that they need
#   TEST_INCLUDES   the same, in other directories
#   NATIVE_TESTS    need the checkout and no module: SUITE=native, on their own
#   PROGRAMS        are built, but not run or installed: workloads, benchmarks
#
# After the include, "NAME: more.o" links more objects, "NAME: CFLAGS += ..."
# adds flags, and "all: FILE" with "EXTRA_CLEAN += FILE" adds a product that has
# its own rule.
#
# Programs are linked with selftests/common, user/lib and its libraries, and
# can include "kselftest_harness.h", "common/NAME.h", "lib/NAME.h" and include/.
# A test in C starts in its own directory, and wsetctl is in ../../user.
#
# VARIANT=sanitize or VARIANT=coverage builds under build/VARIANT/, which
# $(OUT) then names.

TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
HERE := $(CURDIR:$(TOP)/%=%)

include $(TOP)/scripts/variants.mk
include $(TOP)/user/libraries.mk

PRODUCTS := $(TOP)$(if $(VARIANT),/build/$(VARIANT))
OUT := $(if $(VARIANT),$(PRODUCTS)/$(HERE)/)
LIBCOMMON := $(PRODUCTS)/selftests/common/libcommon.a
LIBWSETCTL := $(PRODUCTS)/user/libwsetctl.a

built = $(addprefix $(OUT),$(filter-out %.sh,$(1)))
MODULE_BINARIES := $(call built,$(TEST_GEN_PROGS) $(CHECKING_TESTS) \
	$(SERVICE_TESTS) $(LONG_TESTS))
TEST_BINARIES := $(MODULE_BINARIES) $(call built,$(NATIVE_TESTS))
BINARIES := $(TEST_BINARIES) $(call built,$(TEST_GEN_FILES) $(PROGRAMS))

# lib.mk is given the tests of $(SUITE), and of those the ones in $(ONLY).
suite_ := $(TEST_GEN_PROGS) $(TEST_PROGS)
suite_checking := $(suite_) $(CHECKING_TESTS) $(LONG_TESTS)
suite_service := $(suite_) $(SERVICE_TESTS) $(LONG_TESTS)
suite_native := $(NATIVE_TESTS)
ifeq ($(origin suite_$(SUITE)),undefined)
$(error SUITE is checking, service or native, not '$(SUITE)')
endif
CHOSEN := $(foreach test,$(suite_$(SUITE)),$(if $(filter $(or $(ONLY),%), \
	$(notdir $(HERE)) $(notdir $(HERE))/$(test)),$(test)))
TEST_GEN_PROGS := $(filter-out %.sh,$(CHOSEN))
TEST_PROGS := $(filter %.sh,$(CHOSEN))
TEST_FILES += $(TOP)/selftests/config $(TOP)/selftests/settings

OUTPUT := $(or $(OUT:/=),.)
OVERRIDE_TARGETS := 1
CHOSEN_CC := $(CC)

ifeq ($(SUITE),native)
TEST_GEN_FILES :=
# The runner finds the settings only in an installed tree.
include $(TOP)/selftests/settings
export kselftest_override_timeout := $(timeout)
else
all: $(BINARIES)
endif

# lib.mk comes in a large package, which cleaning should not download.
ifeq ($(MAKECMDGOALS),clean)
clean:
	@$(RM) -r $(BINARIES) *.o *.d $(EXTRA_CLEAN) \
		$(LIBCOMMON) $(COMMON_OBJECTS) $(COMMON_OBJECTS:.o=.d)
else
KSELFTEST := $(shell $(TOP)/scripts/kernel-source tools)/tools/testing/selftests
include $(KSELFTEST)/lib.mk
endif

# lib.mk has put gcc in its place.
CC := $(CHOSEN_CC)
CPPFLAGS += -D_GNU_SOURCE= -I$(TOP)/include -I$(TOP)/user -I$(TOP)/selftests \
	-isystem $(KSELFTEST) $(LIBRARY_CFLAGS)
CFLAGS += -std=gnu11 -O2 -g -Wall -Wextra -Werror -pthread $(VARIANT_FLAGS)
# Lazy binding would touch the linker's pages in the middle of a measurement.
LDFLAGS += -pthread -Wl,--as-needed,-z,now $(VARIANT_FLAGS)
LDLIBS += $(LIBRARY_LIBS)

COMMON_OBJECTS := $(patsubst $(TOP)/%.c,$(PRODUCTS)/%.o, \
	$(wildcard $(TOP)/selftests/common/*.c))

define compile
@mkdir -p $(@D)
@echo '  CC      $(patsubst $(TOP)/%,%,$(abspath $@))'
@$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $(abspath $<)
endef

.DEFAULT_GOAL := all
.PHONY: clean FORCE
.SECONDARY: $(BINARIES:=.o)

all:
	@:

# Nothing calls these, so the archive would leave them out.
$(TEST_BINARIES): $(PRODUCTS)/selftests/common/environment.o
$(MODULE_BINARIES): $(PRODUCTS)/selftests/common/needs_module.o

$(OUT)%.o: %.c
	$(compile)

$(COMMON_OBJECTS): $(PRODUCTS)/%.o: $(TOP)/%.c
	$(compile)

$(LIBCOMMON): $(COMMON_OBJECTS)
	@$(RM) $@
	@$(AR) rcs $@ $^

$(LIBWSETCTL): FORCE
	@$(MAKE) -s -C $(TOP)/user lib $(VARIANT_ARGUMENTS)

# The libraries go last in a link, whatever else a program depends on.
LIBRARIES ?= $(LIBCOMMON) $(LIBWSETCTL)

$(OUT)%: $(OUT)%.o $(LIBRARIES)
	@$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) \
		$(filter-out $(LIBRARIES),$(filter %.a,$^)) $(LIBRARIES) $(LDLIBS)

# Make's own rule would compile and link in one step, without the libraries.
%: %.c
# Another would copy NAME.sh over the program that it runs.
%: %.sh

-include $(wildcard $(OUT)*.d $(COMMON_OBJECTS:.o=.d))
