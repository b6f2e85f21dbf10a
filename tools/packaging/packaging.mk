.PHONY: install uninstall dist deb

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*ZEALIGN_VERSION "\(.*\)"/\1/p' shim/contract/version.h)
ARCH = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# mode:source:target. The tool finds the libraries in ../lib, so the tree can be moved.
INSTALLED := 755:$(BUILD)/zealign:bin/zealign \
	644:$(BUILD)/libzealign.so:lib/libzealign.so \
	644:$(BUILD)/libzealign_sim.so:lib/libzealign_sim.so \
	644:docs/man/zealign.1:share/man/man1/zealign.1 \
	644:docs/man/libzealign.7:share/man/man7/libzealign.7 \
	644:tools/packaging/zealign.bash:share/bash-completion/completions/zealign
part = $(word $(1),$(subst :, ,$(2)))
target = "$(DESTDIR)$(PREFIX)/$(call part,3,$(1))"

install: all
	$(foreach file,$(INSTALLED),install -D -m $(call part,1,$(file)) $(call part,2,$(file)) $(call target,$(file)) &&) true

uninstall:
	rm -f $(foreach file,$(INSTALLED),$(call target,$(file)))

dist: $(BUILD)/have-level-zero
	@MAKE="$(MAKE)" CC="$(CC)" tools/packaging/make-dist $(BUILD) $(VERSION) $(ARCH)

deb: all
	@MAKE="$(MAKE)" tools/packaging/make-deb $(BUILD) $(VERSION)
