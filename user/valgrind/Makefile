# SPDX-License-Identifier: GPL-2.0
# The Valgrind tool. This directory then serves as VALGRIND_LIB.

include ../flags.mk

TOOL := wset-amd64-linux
PRELOAD := vgpreload_core-amd64-linux.so
OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))

valgrind = $(shell pkg-config --silence-errors $(1) valgrind)
VALGRIND_PREFIX := $(call valgrind,--variable=prefix)

# A tool has no C library, and its callbacks have the arguments that they are given.
TOOL_CFLAGS := -std=gnu11 $(IN_TARGET_CFLAGS) -Wno-unused-parameter \
	-DVGA_amd64 -DVGO_linux -DVGP_amd64_linux -DVGPV_amd64_linux_vanilla \
	-fno-pie -fno-stack-protector -fno-strict-aliasing
INCLUDES := -I.. -I../../include -isystem $(call valgrind,--variable=includedir)

ifeq ($(VALGRIND_PREFIX),)
all:
	@echo 'The Valgrind tool is not built: install valgrind and run make again.'
else
all: $(TOOL) $(PRELOAD) launcher
endif

%.o: %.c $(wildcard *.h ../channel/*.h ../runtime/*.h) ../../include/uapi/wset_hints.h
	$(GCC) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(TOOL_CFLAGS) -c -o $@ $<

$(TOOL): $(OBJECTS)
	$(GCC) $(LDFLAGS) -fno-sanitize=all -static -no-pie -nostdlib -u _start \
		-Wl,--build-id=none,--wrap=vgModuleLocal_read_debuginfo_dwarf3 \
		-Wl,-Ttext-segment=$(call valgrind,--variable=valt_load_address) \
		-o $@ $^ $(call valgrind,--libs)

$(PRELOAD):
	ln -sf $(VALGRIND_PREFIX)/libexec/valgrind/$@ $@

# Debian's valgrind is a script that changes the environment and runs this.
launcher:
	ln -sf $(firstword $(wildcard $(VALGRIND_PREFIX)/bin/valgrind.bin) \
		$(VALGRIND_PREFIX)/bin/valgrind) $@

clean:
	$(RM) *.o $(TOOL) $(PRELOAD) launcher

.PHONY: all clean
