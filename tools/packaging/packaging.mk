.PHONY: install uninstall dist deb

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*ZEALIGN_VERSION "\(.*\)"/\1/p' shim/common/contract/settings.h)
ARCH = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

MAN_PAGES := $(BUILD)/zealign.1 $(BUILD)/libzealign.7
$(BUILD)/zealign.1: SUMMARY = diagnose and fix Level Zero page-size errors in SYCL programs
$(BUILD)/zealign.1: docs/command.md
$(BUILD)/libzealign.7: SUMMARY = the preloaded library of zealign: its settings, fixes and rules
$(BUILD)/libzealign.7: docs/settings.md docs/fixes.md docs/rules.md
$(MAN_PAGES): tools/packaging/make-man
	$(call show,MAN,$@) mkdir -p $(@D) && $< $(subst ., ,$(@F)) '$(SUMMARY)' $(filter %.md,$^) >$@

# mode:source:target. The tool finds the libraries in ../lib, so the tree can be moved.
INSTALLED := 755:$(BUILD)/zealign:bin/zealign \
	644:$(BUILD)/libzealign.so:lib/libzealign.so \
	644:$(BUILD)/libzealign_sim.so:lib/libzealign_sim.so \
	644:$(BUILD)/zealign.1:share/man/man1/zealign.1 \
	644:$(BUILD)/libzealign.7:share/man/man7/libzealign.7 \
	644:LICENSE:share/doc/zealign/LICENSE \
	644:tools/packaging/modulefile:share/modulefiles/zealign \
	644:tools/packaging/zealign-config.cmake:share/cmake/zealign/zealign-config.cmake \
	644:tools/packaging/zealign-ctest.cmake:share/cmake/zealign/zealign-ctest.cmake \
	644:tools/packaging/zealign.bash:share/bash-completion/completions/zealign
part = $(word $(1),$(subst :, ,$(2)))
target = "$(DESTDIR)$(PREFIX)/$(call part,3,$(1))"

install: all $(MAN_PAGES)
	$(call show,INTO,"$(DESTDIR)$(PREFIX)") $(foreach file,$(INSTALLED),tools/packaging/install-file $(call part,1,$(file)) $(call part,2,$(file)) $(call target,$(file)) &&) true

uninstall:
	rm -f $(foreach file,$(INSTALLED),$(call target,$(file)))

# The manual's commands find a package by a pattern, which another version's would match too.
dist: $(BUILD)/have-level-zero
	@rm -f $(BUILD)/zealign-*-linux-$(ARCH).tar.gz
	@MAKE="$(MAKE)" CC="$(CC)" tools/packaging/make-dist $(BUILD) $(VERSION) $(ARCH)

deb: all
	@rm -f $(BUILD)/zealign_*.deb
	@MAKE="$(MAKE)" tools/packaging/make-deb $(BUILD) $(VERSION)
