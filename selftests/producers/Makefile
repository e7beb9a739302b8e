# SPDX-License-Identifier: GPL-2.0
# NAME-HOW is NAME.c built with the plugin and FLAGS_HOW; NAME-plain is without.

FLAGS_O0 := -O0
FLAGS_O1 := -O1
FLAGS_O2 := -O2
FLAGS_O3 := -O3
FLAGS_Os := -Os
FLAGS_lto := -O2 -flto
FLAGS_pic := -O2 -fPIC
FLAGS_static := -O2 -fno-pie -static
FLAGS_fortified := -O2 -D_FORTIFY_SOURCE=2

HINTED_TESTS := $(addprefix accesses-,O0 O1 O2 O3 Os lto pic static) \
	$(addprefix vectors-,O0 O3) $(addprefix library-,O0 lto static fortified)
PLAIN := accesses-plain vectors-plain kernel-plain workload-plain

NATIVE_TESTS := merge $(HINTED_TESTS) linking.sh valgrind.sh lackey.sh llvm.sh
TEST_GEN_PROGS := table
TEST_GEN_FILES := workload-plain workload-static
PROGRAMS := $(filter-out workload-%,$(PLAIN)) census.so trace_lines

# A sanitizer's shadow is where ours must go.
override VARIANT :=

include ../rules.mk

WSET = PKG_CONFIG_PATH=$(TOP)/user pkg-config --cflags --libs
PRODUCER := $(TOP)/user/gcc/wset.so $(TOP)/user/runtime/libwset.a
# Misaligned casts are among the things tested; -mcx16 is for 16-byte atomics.
OWN_CFLAGS = $(CPPFLAGS) -std=gnu11 -Wall -Wextra -Werror -pthread -mcx16 \
	-fno-strict-aliasing
HEADERS := $(wildcard *.h)

define build
@mkdir -p $(@D)
@echo '  CC      $(HERE)/$(@F)'
@$(CC) $(OWN_CFLAGS) $(1) -o $@ $(filter %.c %.o,$^)
endef

define hinted_rule
$(OUT)$(1)-$(2): $(1).c $(OUT)arena.o $(HEADERS) $(PRODUCER)
	$$(call build,$(FLAGS_$(2)) $$$$($(WSET) wset))
endef
$(foreach name,$(HINTED_TESTS) workload-static,$(eval $(call hinted_rule,$(firstword \
	$(subst -, ,$(name))),$(lastword $(subst -, ,$(name))))))

$(OUT)arena.o: arena.c arena.h
	$(call build,-O2 -c)

# Valgrind starts a static program sooner.
$(addprefix $(OUT),$(PLAIN)): $(OUT)%-plain: %.c $(OUT)arena.o $(HEADERS)
	$(call build,$(FLAGS_static))

$(OUT)census.so: census.c
	$(call build,-O2 -shared -fPIC)
