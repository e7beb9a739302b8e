# SPDX-License-Identifier: GPL-2.0
# libwset-preload.so: what record --stacks and --sizes load into a program.

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))

# The wrappers must call exactly what they name, and operator new may throw
# through them. Any other model of TLS would allocate.
PRELOAD_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE \
	-I.. -I../../include -fPIC -fvisibility=hidden -fno-plt -fno-builtin \
	-U_FORTIFY_SOURCE -fexceptions -ftls-model=initial-exec

all: libwset-preload.so

%.o: %.c
	$(CC) $(PRELOAD_CFLAGS) -MMD -MP -c -o $@ $<

# libunwind has its own _Unwind_ functions. With libgcc_s ahead of it, those of
# a C++ library that is opened later are still the ones that it was built for.
libwset-preload.so: $(OBJECTS)
	$(CC) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,-soname,$@ -o $@ $^ \
		-Wl,-z,start-stop-visibility=hidden,--no-as-needed -lgcc_s -lc -lunwind

clean:
	$(RM) *.o *.d libwset-preload.so

.PHONY: all clean

-include $(OBJECTS:.o=.d)
