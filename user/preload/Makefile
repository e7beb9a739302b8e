# SPDX-License-Identifier: GPL-2.0
# libwset-preload.so: what record --stacks and --sizes load into a program.

include ../flags.mk

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))

# Stacks are walked, and exceptions thrown, through the wrappers. Any other model
# of TLS would allocate.
PRELOAD_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(IN_TARGET_CFLAGS) -fPIC \
	-fvisibility=hidden -fno-plt -fasynchronous-unwind-tables \
	-ftls-model=initial-exec
LINK = $(GCC) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all -shared -Wl,-z,now \
	-fuse-ld=bfd -Wl,-T,symbols.lds

all: libwset-preload.so

%.o: %.c
	$(GCC) $(WARNINGS) -I.. -I../../include $(CPPFLAGS) $(CFLAGS) \
		$(PRELOAD_CFLAGS) -MMD -MP -c -o $@ $<

# For its tail calls.
wrap_dlopen.o: PRELOAD_CFLAGS += -O2 -foptimize-sibling-calls

# A child on musl or on an old glibc inherits LD_PRELOAD too, and must still run.
# So the library asks for no version of any symbol, and every reference is weak:
# it is linked with empty stand-ins for libc, and for libdl, where an old glibc
# has dlsym(). musl answers to both names. The first link only finds mistakes.
libwset-preload.so: $(OBJECTS) symbols.lds libc.so.6.empty libdl.so.2.empty
	$(LINK) -static-libgcc -Wl,-z,defs -o $@.o $(OBJECTS)
	$(GCC) -r -nostdlib -o $@.o $(OBJECTS) -lgcc_eh -l:libc_nonshared.a
	objcopy $$(nm -uj $@.o | sed 's/^/--weaken-symbol=/') $@.o
	$(LINK) -nodefaultlibs -Wl,-soname,$@ -o $@ $@.o \
		-Wl,--no-as-needed $(filter %.empty,$^)

%.empty:
	$(GCC) -shared -nostdlib -Wl,-soname,$* -o $@ -xc /dev/null

.INTERMEDIATE: libc.so.6.empty libdl.so.2.empty

clean:
	$(RM) *.o *.d libwset-preload.so

.PHONY: all clean

-include $(OBJECTS:.o=.d)
