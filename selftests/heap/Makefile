# SPDX-License-Identifier: GPL-2.0
# The stack store, and both ways to capture stacks. "make bench" measures them.

NATIVE_TESTS := store log ring listener preloaded harmless attached races.sh
TEST_GEN_PROGS := unseen
TEST_FILES := churn
PROGRAMS := bench_packing
# It has a sanitizer of its own.
ifeq ($(VARIANT),)
PROGRAMS += races
endif

include ../rules.mk

CPPFLAGS += -DTOP='"$(TOP)"'
$(addprefix $(OUT),preloaded harmless attached unseen): $(OUT)capture.o

# What is recorded is the same in every variant, and has no frame pointers.
SUBJECTS := subject subject-static subject-hinted operators operators.so \
	small.so large.so hinted.so churn fragile on-musl own_new.so \
	with-own-malloc
SUBJECT_FLAGS := -O2 -g -Wall -Wextra -Werror -pthread -fomit-frame-pointer \
	-D_GNU_SOURCE -I$(TOP)/user
HINTS := $(TOP)/user/runtime/libwset.a
WITH_HINTS = $$(PKG_CONFIG_PATH=$(TOP)/user pkg-config --libs wset-touch)

all: $(SUBJECTS)
EXTRA_CLEAN += $(SUBJECTS)

$(SUBJECTS): subject.h
subject-hinted hinted.so: $(HINTS)
subject-hinted hinted.so: private EXTRA = $(WITH_HINTS)
subject-static: private EXTRA = -static -Wl,--no-warnings
operators.so own_new.so: private EXTRA = -shared -fPIC
BALLAST_small := 200
BALLAST_large := 2000
BALLAST_hinted := 200

subject subject-static subject-hinted: subject.c
	@$(CC) $(SUBJECT_FLAGS) -o $@ subject.c $(EXTRA)

# It finds the libraries beside it only if the loader sees who calls dlopen().
fragile: fragile.c
	@$(CC) $(SUBJECT_FLAGS) -o $@ fragile.c -Wl,-z,now,-rpath,'$$ORIGIN'

on-musl: churn.c
	@musl-gcc $(SUBJECT_FLAGS) -o $@ churn.c

churn: churn.c
	@$(CC) $(SUBJECT_FLAGS) -o $@ churn.c

with-own-malloc: churn.c own_malloc.c
	@$(CC) $(SUBJECT_FLAGS) -o $@ $(filter %.c,$^)

operators operators.so: operators.cc
own_new.so: own_new.cc
operators operators.so own_new.so:
	@$(CXX) $(SUBJECT_FLAGS) -std=c++17 -o $@ $(filter %.cc,$^) $(EXTRA)

small.so large.so hinted.so: %.so: plugin.c
	@$(CC) $(SUBJECT_FLAGS) -shared -fPIC -DNAME=$* -DBALLAST=$(BALLAST_$*) \
		-o $@ plugin.c $(EXTRA)

# The runtime itself under TSan. That must stay the first malloc, so the
# wrappers get other names, and the test calls those.
RUNTIME := $(patsubst %,tsan-%.o,area channel events frame_rule inside next \
	sandbox session stack_pages unloading unwinder wrap_malloc wrap_mmap)
WRAPPERS := malloc calloc realloc reallocarray free posix_memalign \
	aligned_alloc memalign valloc pvalloc mmap mmap64 munmap mremap dlclose \
	prctl syscall

races: $(RUNTIME)
races races.o $(RUNTIME): private CFLAGS += -fsanitize=thread -fno-builtin
races: private LDFLAGS += -fsanitize=thread
races: private LDLIBS += -lgcc_eh

$(RUNTIME): tsan-%.o: $(TOP)/user/preload/%.c
	$(compile)
	@$(if $(filter wrap_% sandbox unloading,$*),objcopy $@ $(foreach name,$(WRAPPERS),\
		--redefine-sym $(name)=wrapped_$(name)))

bench: all
	@./bench-stacks

.PHONY: bench
