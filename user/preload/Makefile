# SPDX-License-Identifier: GPL-2.0
# libwset-preload.so: what record --stacks and --sizes load into a program.

include ../flags.mk

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))

# Operator new may throw through the wrappers. Any other model of TLS would
# allocate.
PRELOAD_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(IN_TARGET_CFLAGS) -fPIC \
	-fvisibility=hidden -fno-plt -fexceptions -ftls-model=initial-exec

all: libwset-preload.so

%.o: %.c
	$(CC) $(WARNINGS) -I.. -I../../include $(CPPFLAGS) $(CFLAGS) \
		$(PRELOAD_CFLAGS) -MMD -MP -c -o $@ $<

# libunwind has its own _Unwind_ functions. With libgcc_s ahead of it, those of
# a C++ library that is opened later are still the ones that it was built for.
libwset-preload.so: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all -shared \
		-Wl,-z,now,-z,defs,-soname,$@ -o $@ $^ \
		-Wl,-z,start-stop-visibility=hidden,--no-as-needed -lgcc_s -lc -lunwind

clean:
	$(RM) *.o *.d libwset-preload.so

.PHONY: all clean

-include $(OBJECTS:.o=.d)
