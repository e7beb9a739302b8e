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

.PHONY: all module user deps install uninstall deb demo test test-all \
	test-quick test-debug test-distros test-install test-suites coverage stress soak \
	bench bench-hints $(BENCHMARKS) lint clean help
.NOTPARALLEL:

all: module user

module:
	@scripts/build-host-module $(KDIR)

user:
	@scripts/need --check build
	@scripts/need --check producers || echo 'Building without them.' >&2
	@$(MAKE) -s -C user

deps:
	@scripts/need build producers install

install: all
	@scripts/need --check install
	@$(MAKE) -s -C packaging install

uninstall:
	@$(MAKE) -s -C packaging uninstall

deb:
	@packaging/build-debs

demo: deps user
	@scripts/demo

test:
	@scripts/test native $(or $(KERNEL),6.12)

test-all:
	@scripts/test native 6.1 6.12 newest

test-quick:
	@scripts/test quick

test-debug:
	@scripts/test debug

test-distros:
	@scripts/test-distros $(or $(DISTRO),trixie sid)

test-install:
	@selftests/monitor/install/run $(ARGS)

test-suites: deps user
	@scripts/need suites
	@selftests/heap/against-suites $(ARGS)

coverage:
	@scripts/test debug coverage

stress:
	@SEED='$(SEED)' DURATION='$(DURATION)' scripts/test \
		$(addprefix stress-,$(or $(KERNEL),debug 6.1 6.12))

soak: deps user
	@scripts/need test-fleet soak
	@$(MAKE) -s -C selftests/fleet database.tar.zst
	@selftests/guest/run -k 6.12 -w -m 2048 \
		-t $$(($(or $(DURATION),1200) + 600)) selftests/fleet/soak $(DURATION)

bench: deps user
	@scripts/need bench
	@$(MAKE) -s -C selftests/bench
	@selftests/guest/run -k 6.12 -w -m 6144 -t 7200 \
		selftests/bench/bench $(ARGS)

bench-hints: deps user
	@scripts/need bench-hints
	@$(MAKE) -s -C selftests/bench/hints run

$(BENCHMARKS): bench-%: deps user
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
make deps             install the Debian packages that building needs, with sudo
make install [PREFIX=/usr/local] [DESTDIR=DIR]
                      the tools, their manuals, and the module if it is built
make uninstall        remove them again; takes the same variables
make deb              Debian packages, in build/deb/
make demo [CMD='...'] measure a real program, or CMD: here, then in a guest
make test [KERNEL=K]  native tests, then the selftests in a guest on 6.12 or K
make test-all         the same on 6.1, 6.12 and the newest kernel in Debian
make test-quick       the part of test-debug to run after a change to the module
make test-debug       the selftests on a kernel with KASAN, lockdep, kmemleak
make coverage         the same, and the lines of code that they ran
make test-distros [DISTRO=D]
                      build, and run the native tests, in Debian trixie and sid
make test-install [ARGS=PART]
                      test DKMS, the packages and an installed clone; needs root
make test-suites [ARGS=python|redis]
                      their own tests, alone and under record --stacks
make stress [KERNEL=K] [SEED=N] [DURATION=SECONDS]
                      races: 30 minutes on that kernel, 10 on 6.1 and on 6.12
make soak [DURATION=SECONDS]
                      real services under serve, for 20 minutes at 1 ms
make bench [ARGS=...] the cost of wset beside its peers, in a guest
make bench-hints      the cost of cache-line hints, natively
make bench-NAME       one feature's goals: $(BENCHMARKS:bench-%=%)
make lint             format, style and static checks
make clean            remove what was built; cached kernels stay
endef

help:
	@:$(info $(HELP))
