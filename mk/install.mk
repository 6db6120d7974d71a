# Installing, and the Debian package.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
DATADIR ?= $(PREFIX)/share
# Where that prefix's tclsh looks for packages.
TCLDIR ?= $(LIBDIR)$(if $(filter $(CONDA_PREFIX),$(PREFIX)),,/tcltk)
DOCDIR ?= $(DATADIR)/doc/ibfab

ifeq ($(filter /%,$(firstword $(PREFIX))),)
$(error PREFIX must start with /)
endif

# The loader finds a library outside /usr only if the program says where it is.
RUN_PATH := -Wl,-rpath,$${libdir}
export define PKG_CONFIG_FILE
includedir=$(PREFIX)/include
libdir=$(LIBDIR)

Name: ibfab
Description: InfiniBand fabric simulation and routing analysis
Version: $(VERSION)
Requires: $(PUBLIC_PACKAGES)
Cflags: -I$${includedir}
Libs: -L$${libdir} $(if $(filter /usr,$(PREFIX)),,$(RUN_PATH)) -libfab
endef

MAN_PAGE = $(DESTDIR)$(DATADIR)/man/man1/ibfab.1
COMPLETION = $(DESTDIR)$(DATADIR)/bash-completion/completions/ibfab
DOCUMENTS = README.md CHANGELOG.md $(shell find docs clusters golden tcl/engines tcl/studies -type f)

.PHONY: install uninstall deb

install: product
	install -D $(BUILD)/bin/ibfab '$(DESTDIR)$(BINDIR)/ibfab'
	install -D -m 644 $(BUILD)/lib/$(SONAME) '$(DESTDIR)$(LIBDIR)/libibfab.so.$(VERSION)'
	ln -sf libibfab.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libibfab.so'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include/ibfab' include/ibfab/*.h
	install -D -m 644 -t '$(DESTDIR)$(TCLDIR)/ibfab' $(TCL_PACKAGE)/pkgIndex.tcl
	@$(call link_tcl_package,$(DESTDIR)$(TCLDIR)/ibfab,$(DESTDIR)$(LIBDIR))
	chmod 644 '$(DESTDIR)$(TCLDIR)/ibfab/ibfab.so'
	echo "$$PKG_CONFIG_FILE" | install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/ibfab.pc'
	$(BUILD)/bin/ibfab --man | install -D -m 644 /dev/stdin '$(MAN_PAGE)'
	$(BUILD)/bin/ibfab --completion | install -D -m 644 /dev/stdin '$(COMPLETION)'
	@for file in $(DOCUMENTS); do \
	    install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; done

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/ibfab' '$(DESTDIR)$(LIBDIR)/pkgconfig/ibfab.pc' '$(MAN_PAGE)' \
	    '$(COMPLETION)' $(foreach name,libibfab.so $(SONAME) libibfab.so.$(VERSION),'$(DESTDIR)$(LIBDIR)/$(name)')
	@for file in include/ibfab/*.h; do rm -f '$(DESTDIR)$(PREFIX)'/$$file; done
	@for file in ibfab.so pkgIndex.tcl; do rm -f '$(DESTDIR)$(TCLDIR)/ibfab'/$$file; done
	@for file in $(DOCUMENTS); do rm -f '$(DESTDIR)$(DOCDIR)'/$$file; done
	@for folder in '$(DESTDIR)$(PREFIX)/include/ibfab' '$(DESTDIR)$(TCLDIR)/ibfab' '$(DESTDIR)$(DOCDIR)'; do \
	    [ ! -d "$$folder" ] || find "$$folder" -depth -type d -empty -delete; done

deb: product
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -f mk/build.mk install PREFIX=/usr DESTDIR='$(BUILD)/deb/debian/ibfab' \
	    LIBDIR=/usr/lib/$$($(CC) -print-multiarch) TCLDIR=/usr/lib/tcltk/$$($(CC) -print-multiarch)
	@mk/deb '$(BUILD)/deb' $(VERSION)
