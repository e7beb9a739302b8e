# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets. Kbuild describes the module.

TOP := $(CURDIR)
MAKEFLAGS += --no-print-directory

# Taken as it was typed: a command's dollar signs are not make's.
override CMD := $(value CMD)
export CMD

# Each directory of selftests whose Makefile has a "bench" target.
BENCHMARKS := $(patsubst selftests/%/Makefile,bench-%, \
	$(shell grep -ls '^bench:' selftests/*/Makefile))

.PHONY: all module user install uninstall deb demo test test-debug \
	test-install coverage stress bench bench-hints $(BENCHMARKS) lint \
	clean help
.NOTPARALLEL:

all: module user

module:
	@scripts/build-host-module $(KDIR)

user:
	@scripts/need build
	@scripts/need producers || echo 'Building without them.'
	@$(MAKE) -s -C user

install: all
	@scripts/need install
	@$(MAKE) -s -C packaging install

uninstall:
	@$(MAKE) -s -C packaging uninstall

deb:
	@packaging/build-debs

demo: user
	@scripts/demo

test:
	@scripts/test native $(or $(KERNEL),6.1 6.12)

test-debug:
	@scripts/test debug

test-install:
	@selftests/monitor/install/run $(ARGS)

coverage:
	@scripts/test debug coverage

stress:
	@SEED='$(SEED)' DURATION='$(DURATION)' scripts/test \
		$(addprefix stress-,$(or $(KERNEL),debug 6.1 6.12))

bench: user
	@scripts/need bench
	@$(MAKE) -s -C selftests/bench
	@selftests/guest/run -k 6.12 -w -m 6144 -t 7200 \
		selftests/bench/bench $(ARGS)

bench-hints: user
	@scripts/need producers bench-hints
	@$(MAKE) -s -C selftests/bench/hints run

$(BENCHMARKS): bench-%: user
	@scripts/need build $(notdir $(wildcard scripts/packages/*-$*))
	@$(MAKE) -s -C selftests/$* bench

lint:
	@scripts/lint

clean:
	@$(MAKE) -s -C user clean
	@$(MAKE) -s -C selftests clean
	@$(RM) -r build wset.ko

define HELP
make [KDIR=DIR]       wset.ko, for this kernel or the one in DIR, and wsetctl
make install [PREFIX=/usr/local] [DESTDIR=DIR]
                      the tools, their manuals, and the module if it is built
make uninstall        remove them again; takes the same variables
make deb              Debian packages, in build/deb/
make demo [CMD='...'] measure a real program, or CMD, in a guest
make test [KERNEL=K]  native tests, then the selftests in 6.1 and 6.12 guests
make test-debug       the selftests on a kernel with KASAN, lockdep, kmemleak
make coverage         the same, and the lines of code that they ran
make test-install     install the packages, then a clone, and use each in a guest
make stress [KERNEL=K] [SEED=N] [DURATION=SECONDS]
                      races: 30 minutes on that kernel, 10 on each stock one
make bench [ARGS=...] the cost of wset beside its peers, in a guest
make bench-hints      the cost of cache-line hints, natively
make bench-NAME       one feature's goals: $(BENCHMARKS:bench-%=%)
make lint             format, style and static checks
make clean            remove what was built; cached kernels stay
endef

help:
	@:$(info $(HELP))
