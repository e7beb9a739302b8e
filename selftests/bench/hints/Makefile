# SPDX-License-Identifier: GPL-2.0
# The cost and accuracy of hints, and the cost of field counts, on
# programs from Debian's source packages.
#
#   make run                              both of these
#   make cost [ROUNDS=N] [ONLY=plugin|engine|clang|rust|valgrind|fields|threads]
#   make accuracy [ONLY=plugin|clang|rust]
#
# Sources and builds are kept in $(WORK).

PROGRAMS := overhead
LIBRARIES :=
include ../../rules.mk

WORK := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/wset/bench-hints
ROUNDS := 7
NAMES := sqlite3 xz lua bzip2
SOURCE := $(WORK)/source
INPUTS := $(addprefix $(WORK)/,work.lua work.sql text-32k text-2m text-8m)
PLAIN := $(addprefix $(WORK)/plain/,$(NAMES))
REBUILT := $(addprefix $(WORK)/rebuilt/,$(NAMES))
COUNTING := $(addprefix $(WORK)/fields/,$(NAMES))
WALKERS := $(foreach build,plain fields,$(WORK)/$(build)/1-thread $(WORK)/$(build)/2-threads)

NEEDED_plugin := $(PLAIN) $(REBUILT)
NEEDED_engine := $(NEEDED_plugin)
NEEDED_clang := $(foreach build,clang clang-hints,$(addprefix $(WORK)/$(build)/,$(NAMES)))
NEEDED_rust := $(WORK)/rust/crates $(WORK)/rust-hints/crates
NEEDED_valgrind := $(PLAIN)
NEEDED_fields := $(PLAIN) $(COUNTING)
NEEDED_threads := $(WALKERS)
CHECKED := $(NEEDED_plugin) $(NEEDED_clang) $(NEEDED_rust)

# The builds differ in these flags alone.
HINTS_rebuilt = $(shell PKG_CONFIG_PATH=$(TOP)/user pkg-config --cflags --libs wset)
HINTS_fields = $(HINTS_rebuilt) -fplugin-arg-wset-fields
LLVM = PKG_CONFIG_PATH=$(TOP)/user pkg-config wset-llvm
HINTS_clang-hints = $(shell $(LLVM) --cflags --libs)
HINTS_rust-hints = $(shell $(LLVM) --variable=rustflags)
CLANG := $(or $(shell command -v clang-19),clang)
COMPILE = $(if $(filter clang%,$*),$(CLANG),$(CC)) -O2 -w $(HINTS_$*)
announce = @mkdir -p $(@D) && echo '  BUILD   $*/$(@F)'

.PHONY: run cost accuracy
.NOTPARALLEL:
.DELETE_ON_ERROR:

run: cost accuracy

cost: overhead $(or $(NEEDED_$(ONLY)),$(CHECKED) $(COUNTING) $(WALKERS)) $(INPUTS)
	@cd $(WORK) && VALGRIND_LIB=$(TOP)/user/valgrind WSETCTL=$(TOP)/user/wsetctl \
		$(CURDIR)/overhead $(ROUNDS) $(ONLY)

accuracy: $(or $(NEEDED_$(ONLY)),$(CHECKED)) $(INPUTS)
	@$(MAKE) -s -C ../../producers census.so trace_lines
	@echo && cd $(WORK) && $(CURDIR)/against-lackey $(ONLY)

$(REBUILT) $(COUNTING) $(WALKERS): $(TOP)/user/gcc/wset.so $(TOP)/user/runtime/libwset.a

$(filter $(WORK)/clang-hints/% $(WORK)/rust-hints/%,$(CHECKED)): $(TOP)/user/runtime/libwset-llvm.a

$(addprefix $(SOURCE)/,sqlite3 xz-utils lua5.4 bzip2):
	@./fetch $(@F) $@

$(WORK)/amalgamation/sqlite3.c: | $(SOURCE)/sqlite3
	@mkdir -p $(@D)
	@cd $(@D) && { $(SOURCE)/sqlite3/configure --disable-tcl && \
		MAKEFLAGS= make shell.c sqlite3.c; } >log 2>&1 || { tail log; false; }

# The slowest step, so a change to the runtime does not repeat it.
$(WORK)/rebuilt/sqlite3.o $(WORK)/fields/sqlite3.o: $(TOP)/user/gcc/wset.so
$(foreach build,plain rebuilt fields clang clang-hints,$(WORK)/$(build)/sqlite3.o): \
		$(WORK)/%/sqlite3.o: $(WORK)/amalgamation/sqlite3.c
	$(announce)
	@$(COMPILE) -c -o $@ $<

$(WORK)/%/sqlite3: $(WORK)/%/sqlite3.o
	$(announce)
	@$(COMPILE) -o $@ $@.o $(WORK)/amalgamation/shell.c -lm

$(WORK)/xz-build/Makefile: | $(SOURCE)/xz-utils
	@mkdir -p $(@D)
	@cd $(@D) && $(SOURCE)/xz-utils/configure --disable-shared --disable-nls \
		--disable-dependency-tracking CFLAGS= >log 2>&1 || { tail log; false; }

# Debian's patches leave the files that autotools made looking out of date.
XZ_MAKE = MAKEFLAGS= make -s ACLOCAL=: AUTOCONF=: AUTOHEADER=: AUTOMAKE=: CC='$(COMPILE)'

$(WORK)/%/xz: $(WORK)/xz-build/Makefile
	$(announce)
	@cd $(<D) && { $(XZ_MAKE) -C src/liblzma clean all && \
		$(XZ_MAKE) -C src/xz clean all; } >log 2>&1 || { tail log; false; }
	@cp $(<D)/src/xz/xz $@

# Debian's packaging writes this header, which names a directory of modules.
$(WORK)/%/lua: | $(SOURCE)/lua5.4
	$(announce)
	@echo '#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"' >$(@D)/lua5.4-deb-multiarch.h
	@$(COMPILE) -DLUA_USE_POSIX -I$(@D) -o $@ \
		$$(ls $(SOURCE)/lua5.4/src/*.c | grep -v /luac.c) -lm

$(WORK)/%/bzip2: | $(SOURCE)/bzip2
	$(announce)
	@cd $(SOURCE)/bzip2 && $(COMPILE) -o $@ blocksort.c bzip2.c bzlib.c \
		compress.c crctable.c decompress.c huffman.c randtable.c

$(WORK)/%/1-thread $(WORK)/%/2-threads: walkers.c
	$(announce)
	@$(COMPILE) -pthread -DTHREADS=1 -o $(@D)/1-thread $<
	@$(COMPILE) -pthread -DTHREADS=2 -o $(@D)/2-threads $<

# In a copy, since cargo writes beside its manifest.
$(WORK)/%/crates: rust/Cargo.toml rust/crates.rs
	$(announce)
	@cp rust/Cargo.toml rust/crates.rs $(@D)
	@cd $(@D) && PATH=/usr/bin:$$PATH MAKEFLAGS= RUSTFLAGS='$(HINTS_$*)' \
		cargo build -q --release --offline \
		--config 'source.crates-io.replace-with="debian"' \
		--config 'source.debian.directory="/usr/share/cargo/registry"'
	@cp $(@D)/target/release/crates $@
	@for name in deflate json regex; do ln -sf crates $(@D)/$$name; done

$(WORK)/work.%: work.%
	@cp $< $@

$(WORK)/text-%: $(WORK)/amalgamation/sqlite3.c
	@head -c $* $< >$@
