# SPDX-License-Identifier: GPL-2.0
# wset.so: the GCC plugin, for the compiler that CC names; if that is Clang, for gcc.

include ../flags.mk

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))
GCC_HEADERS := $(shell $(GCC) -print-file-name=plugin)/include
WRAPPERS := $(wildcard ../runtime/wrap_*.c)

PLUGIN_CXXFLAGS := -x c++ -std=gnu++14 -fPIC -fno-rtti -fno-exceptions \
	-fvisibility=default -fno-lto -fno-sanitize=all
INCLUDES := -I.. -I../../include -isystem $(GCC_HEADERS)

ifeq ($(and $(wildcard $(GCC_HEADERS)/gcc-plugin.h),$(shell command -v $(CXX))),)
all:
	@echo 'The GCC plugin is not built: it needs $(CXX), and the plugin headers of $(GCC) $(shell $(GCC) -dumpversion). Run "make deps".'
else
all: wset.so
endif

# host.c says why its symbols are weak.
wset.so: $(OBJECTS)
	$(LD) -r -o weak.o $^
	$(OBJCOPY) --weaken weak.o
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -shared -fno-sanitize=all -Wl,-z,undefs -o $@ \
		weak.o -Wl,--no-as-needed

%.o: %.c
	$(CXX) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CXXFLAGS) $(PLUGIN_CXXFLAGS) \
		-MMD -MP -c -o $@ $<

linkage.o: wrapped.inc

wrapped.inc: $(WRAPPERS)
	grep -ohP 'wset_hinted_\K\w+' $^ | sort -u | sed 's/.*/"&",/' >$@

clean:
	$(RM) *.o *.d wrapped.inc wset.so

.PHONY: all clean

-include $(OBJECTS:.o=.d)
