# The build rules. The top Makefile runs this file.

PACKAGES := glib-2.0 jansson libxml-2.0 libarchive zlib
PUBLIC_PACKAGES := glib-2.0 jansson
system_includes = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))

WERROR ?= -Werror
LANGUAGE := -std=c11 -D_GNU_SOURCE -Iinclude -I. \
    $(call system_includes,$(PACKAGES))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
    -Wformat=2 $(WERROR)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fopenmp -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -fopenmp $(CFLAGS) -Wl,--as-needed $(LDFLAGS)
LIBRARIES := $(shell pkg-config --libs $(PACKAGES)) -lmetis -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))
LIBRARY_FOLDERS := ibsim routing analysis report commands
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_FOLDERS)) $(BUILD)/generated/systems.o \
    $(BUILD)/generated/page.o
TEST_OBJECTS := $(call objects,tests/unit tests/support tests/fuzz/targets.c) \
    $(BUILD)/generated/suites.o
SONAME := libibfab.so.$(firstword $(subst ., ,$(VERSION)))
# For what uses the public API alone.
SHARED_LIBRARIES := -L$(BUILD)/lib -libfab $(shell pkg-config --libs $(PUBLIC_PACKAGES))
# For a file in one folder to find libibfab in another. It is relative, so both can be moved.
run_path = -Wl,-rpath,'$$ORIGIN'/"$$(realpath -m --relative-to='$(1)' '$(2)')"

.PHONY: product tests fuzzer probes lint format FORCE
.DELETE_ON_ERROR:
.SUFFIXES:

product: $(BUILD)/bin/ibfab $(BUILD)/lib/libibfab.so
tests: $(BUILD)/tests/unit $(patsubst %.c,$(BUILD)/%,$(call sources,docs/examples))
fuzzer: $(BUILD)/tests/fuzz
probes: $(BUILD)/bench/usage $(BUILD)/bench/api

include mk/tcl.mk
include mk/install.mk

$(BUILD)/obj/%.o: %.c mk/build.mk
	@mkdir -p $(@D)
	@echo "  CC    $<" >&2
	@$(COMPILE) -c $< -o $@

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	@$(COMPILE) -c $< -o $@

# Rewritten only when it differs, so that a file that was added or removed is noticed.
define generate
	@mkdir -p $(@D)
	@$(1) > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
endef

EMBED := mk/embed ibsim/base/files/builtin.h IbfBuiltinFile

$(BUILD)/generated/systems.c: FORCE
	$(call generate,$(EMBED) ibf_builtin_systems $(sort $(wildcard clusters/systems/*.xml)))

$(BUILD)/generated/page.c: FORCE
	$(call generate,$(EMBED) ibf_page_files $(sort $(wildcard report/page/*.css report/page/*.js)))

$(BUILD)/generated/suites.c: FORCE
	$(call generate,mk/list-suites $(basename $(notdir $(call sources,tests/unit))))

# The program holds its own copy of the library, which saves the loader a step at each start.
PROGRAM_OBJECTS := $(call objects,cli tcl/shell) $(TCL_OBJECTS)
$(BUILD)/bin/ibfab: $(PROGRAM_OBJECTS) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@echo "  LINK  $@" >&2
	@$(LINK) $^ $(LIBRARIES) $(TCL_LIBRARIES) -o $@

$(BUILD)/lib/libibfab.so: $(LIBRARY_OBJECTS) mk/libibfab.map
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,mk/libibfab.map \
	    -Wl,-Bsymbolic-functions $(LIBRARY_OBJECTS) $(LIBRARIES) -o $(@D)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/tests/unit: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBRARIES) $(shell pkg-config --libs cunit) -o $@

$(patsubst %.c,$(BUILD)/%,$(call sources,bench docs/examples)): $(BUILD)/%: $(BUILD)/obj/%.o \
    $(BUILD)/lib/libibfab.so
	@mkdir -p $(@D)
	@$(LINK) $< $(SHARED_LIBRARIES) -lm $(call run_path,$(@D),$(BUILD)/lib) -o $@

$(BUILD)/tests/fuzz: $(call objects,tests/fuzz) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

CODE_FOLDERS := $(LIBRARY_FOLDERS) cli tcl include tests bench docs/examples
CODE := $(sort $(shell find $(CODE_FOLDERS) -name '*.[ch]'))

lint: $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(CODE))) $(BUILD)/lint/ibfab
	@clang-format --dry-run --Werror $(CODE)
	@mk/check-includes

# Proves that the program calls nothing but the library's exports.
$(BUILD)/lint/ibfab: $(PROGRAM_OBJECTS) $(BUILD)/lib/libibfab.so
	@mkdir -p $(@D)
	@$(LINK) $(PROGRAM_OBJECTS) $(SHARED_LIBRARIES) $(TCL_LIBRARIES) -o $@

# A file is checked again when its object is rebuilt, which follows its headers.
$(BUILD)/lint/%.ok: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY  $<" >&2
	@clang-tidy --quiet $< -- $(LANGUAGE) 2> $@.log || { cat $@.log >&2; false; }
	@touch $@

format:
	@clang-format -i $(CODE)

.SECONDARY:
-include $(shell find $(BUILD)/obj $(BUILD)/generated -name '*.d' 2> /dev/null)
