# The Tcl front. The same objects go into the program and into the package for tclsh. They reach
# Tcl through its stubs, and the program loads Tcl and libedit only when it needs them.

# As for the linker, a library with no soname, such as conda-forge's Tcl, goes by its file's name.
soname = $(or $(shell objdump -p "$$($(CC) -print-file-name=lib$(1:-l%=%).so)" \
    | sed -n 's/ *SONAME *//p'),lib$(1:-l%=%).so)
TCL_LINKED := $(shell pkg-config --libs tcl)
TCL_LIBRARIES := $(filter -L% -ltclstub%,$(TCL_LINKED))
TCL_LANGUAGE := $(call system_includes,tcl libedit) -DUSE_TCL_STUBS \
    -DIBF_TCL_LIBRARY='"$(call soname,$(firstword $(filter -ltcl%,$(TCL_LINKED))))"' \
    -DIBF_EDIT_LIBRARY='"$(call soname,-ledit)"'
$(foreach kind,obj lint,$(BUILD)/$(kind)/tcl/%): private LANGUAGE += $(TCL_LANGUAGE)
$(BUILD)/generated/scripts.o: private LANGUAGE += $(TCL_LANGUAGE)

# tcl/shell/ is the program's alone, and tcl/engines/ holds examples, which users compile themselves.
TCL_OBJECTS := $(call objects,tcl tcl/fabric -maxdepth 1) $(BUILD)/generated/scripts.o
TCL_PACKAGE := $(BUILD)/lib/tcl/ibfab
IBDM_VERSION := $(shell sed -n 's/.*define IBF_IBDM_VERSION "\(.*\)"/\1/p' tcl/scripts.h)

product: $(TCL_PACKAGE)/pkgIndex.tcl

$(BUILD)/generated/scripts.c: FORCE
	$(call generate,mk/embed tcl/scripts.h IbfBuiltinScript ibf_builtin_scripts \
	    $(sort $(wildcard tcl/*.tcl tcl/ibdm/*.tcl)))

# Links the package into one folder, to find libibfab in another.
link_tcl_package = $(LINK) -shared -Wl,-z,defs $(TCL_OBJECTS) $(SHARED_LIBRARIES) $(TCL_LIBRARIES) \
    $(call run_path,$(1),$(2)) -o '$(1)/ibfab.so'

$(TCL_PACKAGE)/ibfab.so: $(TCL_OBJECTS) $(BUILD)/lib/libibfab.so
	@mkdir -p $(@D)
	@$(call link_tcl_package,$(@D),$(BUILD)/lib)

$(TCL_PACKAGE)/pkgIndex.tcl: $(TCL_PACKAGE)/ibfab.so
	@echo 'package ifneeded ibfab $(VERSION) [list load [file join $$dir ibfab.so] Ibfab]' > $@
	@echo 'package ifneeded ibdm $(IBDM_VERSION) {package require ibfab; ibfab::load-ibdm}' >> $@
