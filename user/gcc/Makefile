# SPDX-License-Identifier: GPL-2.0
# wset.so: the GCC plugin, for the compiler that CC names.

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))
GCC_HEADERS := $(shell $(CC) -print-file-name=plugin)/include
WRAPPERS := $(wildcard ../runtime/wrap_*.c)

PLUGIN_CXXFLAGS := -x c++ -std=gnu++14 -O1 -Wall -Wextra -Werror -fPIC \
	-fno-rtti -fno-exceptions -I.. -I../../include -isystem $(GCC_HEADERS)

ifeq ($(and $(wildcard $(GCC_HEADERS)/gcc-plugin.h),$(shell command -v $(CXX))),)
all:
	@echo 'The GCC plugin is not built: install g++ and gcc-$(shell $(CC) -dumpversion)-plugin-dev, and run make again.'
else
all: wset.so
endif

wset.so: $(OBJECTS)
	$(CXX) -shared -o $@ $^

%.o: %.c
	$(CXX) $(PLUGIN_CXXFLAGS) -MMD -MP -c -o $@ $<

linkage.o: wrapped.inc

wrapped.inc: $(WRAPPERS)
	grep -ohP 'wset_hinted_\K\w+' $^ | sort -u | sed 's/.*/"&",/' >$@

clean:
	$(RM) *.o *.d wrapped.inc wset.so

.PHONY: all clean

-include $(OBJECTS:.o=.d)
