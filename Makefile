# `make help` lists the targets. Sources are found by folder, so a new file needs no line here.

BUILD ?= build
CFLAGS ?= -O2 -g
CLANG ?= clang
TCLSH ?= tclsh
MAKEFLAGS += --no-print-directory
VERSION := $(shell sed -n 's/.*define IBF_VERSION "\(.*\)"/\1/p' include/ibfab/base.h)

.PHONY: picture test-browser
.PHONY: all help setup demo test test-peers test-slurm test-sanitized lint format bench clean
.PHONY: bench-wide test-install install uninstall deb dist
.PHONY: test-threads test-races fuzz

# Each goal starts a second make, which looks for libraries only once `setup` has installed them.
# The goals of one command line run in turn; the work of each runs on all cores.
.NOTPARALLEL:
JOBS ?= $(shell nproc)
BUILDER = $(MAKE) -f mk/build.mk -j$(JOBS) BUILD='$(BUILD)' CFLAGS='$(CFLAGS)' VERSION=$(VERSION)
IN_TREE = IBFAB_BUILD='$(abspath $(BUILD))' TCLLIBPATH='{$(abspath $(BUILD))/lib/tcl}'

all: ## build the program, the library and the Tcl package under build/
	@$(BUILDER) product

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

setup: ## install the Debian packages that the build needs and that are missing
	@mk/setup build

demo: all ## print the .stat file of an example cluster
	$(BUILD)/bin/ibfab sim clusters/FullCbbTwoSpines.cables

test: ## run the CUnit and tcltest suites and the golden files; ONLY=name picks suites
	@$(BUILDER) product tests
	@$(IN_TREE) $(TCLSH) tests/run.tcl unit,tcl,golden $(ONLY)

test-browser: all ## drive the page of `ibfab report` in headless Chromium
	@mk/setup browser
	@$(IN_TREE) $(TCLSH) tests/run.tcl browser $(ONLY)

picture: all ## redraw docs/fabric.svg
	$(BUILD)/bin/ibfab report clusters/FullCbbTwoSpines.cables --engine minhop --each none \
	    -o docs/fabric.svg

test-peers: ## compare with ibdm, OpenSM and the reference data in ../shared
	@mk/setup peers
	@$(BUILDER) product tests
	@$(IN_TREE) $(TCLSH) tests/run.tcl peers $(ONLY)

test-install: ## install from the Debian package and from a clone, and use both
	@mk/setup deb
	@$(BUILDER) product
	@$(IN_TREE) $(TCLSH) tests/run.tcl install

test-slurm: all ## run sweeps on a private one-node Slurm, which it starts and stops
	@mk/setup slurm
	@$(IN_TREE) tests/slurm/cluster $(TCLSH) tests/run.tcl slurm $(ONLY)

test-sanitized: ## run `make test` under AddressSanitizer and UndefinedBehaviorSanitizer
	@$(MAKE) test BUILD=$(BUILD)/sanitized \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

coverage: ## run `make test`, and fail if it reaches under 90% of the library's lines
	@[ ! -d '$(BUILD)/coverage' ] || find '$(BUILD)/coverage' -name '*.gcda' -delete
	@$(MAKE) test BUILD=$(BUILD)/coverage CFLAGS='-O1 --coverage -fprofile-update=atomic'
	@mk/coverage '$(BUILD)/coverage'

test-threads: ## run the threaded code under ThreadSanitizer
	@mk/setup clang
	@$(MAKE) test-races CC='$(CLANG)' WERROR=-w BUILD=$(BUILD)/threads CFLAGS='-O0 -g1 -fsanitize=thread'

test-races:
	@$(BUILDER) '$(BUILD)/bin/ibfab'
	@$(IN_TREE) $(TCLSH) tests/run.tcl threads

# clang's pointer-overflow check objects to NULL + 0, which is how every empty array ends.
FUZZ_CFLAGS = -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
    -fno-sanitize=pointer-overflow
FUZZ_SECONDS ?= 60
fuzz: ## run libFuzzer on each parser for FUZZ_SECONDS; ONLY=name picks targets
	@mk/setup clang
	@$(BUILDER) fuzzer CC='$(CLANG)' WERROR=-w BUILD='$(BUILD)/fuzz' CFLAGS='$(FUZZ_CFLAGS)'
	@tests/fuzz/run '$(BUILD)/fuzz' $(FUZZ_SECONDS) $(ONLY)

lint: ## check the layout, and run clang-format and clang-tidy
	@mk/setup lint
	@$(BUILDER) lint

format: ## apply clang-format
	@$(BUILDER) format

bench: all ## time ibfab beside ibdmchk and OpenSM; ONLY=name picks benchmarks
	@mk/setup peers
	@$(IN_TREE) $(TCLSH) bench/run.tcl $(ONLY)

bench-wide: ## time every feature at three sizes and on odd shapes; ONLY=word picks rows
	@$(BUILDER) product probes
	@$(IN_TREE) $(TCLSH) bench/wide.tcl $(ONLY)

install: ## install under PREFIX (default: /usr/local), below DESTDIR if that is set
	@$(BUILDER) install

uninstall: ## remove what `make install` put there
	@$(BUILDER) uninstall

deb: ## make a Debian package under build/
	@mk/setup deb
	@$(BUILDER) deb

dist: ## make an archive of the committed sources under build/
	@mkdir -p '$(BUILD)'
	git archive --prefix=ibfab-$(VERSION)/ -o '$(BUILD)/ibfab-$(VERSION).tar.gz' HEAD

clean: ## remove build/
	rm -rf '$(BUILD)'
