# make             the library, the tool and the simulator, under build/
# make demo        the bug on the simulator: failing, diagnosed, fixed
# make test        unit and whole-process tests; test-real, test-long, bench, fuzz, lint: see docs/
# make install     also uninstall, dist and deb

BUILD := build
DEPS := build/deps
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo clean

# What the system lacks is unpacked under $(DEPS).
DEPS_LIB := $(DEPS)/usr/lib/$(shell $(CC) -print-multiarch 2>/dev/null)
UNPACK := tools/setup/unpack-debian $(DEPS)
has_header = $(CC) $(CPPFLAGS) -isystem $(DEPS)/usr/include -E -include $(1) -xc /dev/null >/dev/null 2>&1

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef \
	-Wvla $(if $(WERROR),-Werror)
LANGUAGE = -std=c11 -D_GNU_SOURCE -Ishim -Itools $(CPPFLAGS) -isystem $(DEPS)/usr/include
# The library's small modules must be inlined into each other to meet its speed targets.
LTO := $(shell echo 'int f;' | $(CC) -flto=auto -shared -xc - -o /dev/null 2>/dev/null && echo -flto=auto)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fPIC -MMD -MP
LINK = $(CC) $(LTO) $(CFLAGS) $(LDFLAGS) -Wl,--build-id
SYSTEM_LIBS := -ldl -pthread
LOADER_LIBS = -L$(DEPS_LIB) -Wl,-rpath,"$$PWD/$(DEPS_LIB)" -lze_loader

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(wildcard $(1))))
COMMON := $(call objects,shim/util/*.c shim/contract/*.c)
SHIM_OBJECTS := $(call objects,shim/*.c shim/entry/*.[cS] shim/os/*.c shim/output/*.c)
SIM_OBJECTS := $(call objects,tools/sim/*.c)
REPORT_OBJECTS := $(call objects,tools/report/*.c)
TOOL_OBJECTS := $(call objects,tools/cli/*.c) $(REPORT_OBJECTS)

all: $(BUILD)/libzealign.so $(BUILD)/libzealign_sim.so $(BUILD)/zealign

$(BUILD)/have-level-zero:
	@mkdir -p $(@D)
	@$(call has_header,level_zero/ze_api.h) || $(UNPACK) libze-dev libze1
	@touch $@

# Stacks are taken through our frames, and exceptions thrown through them.
OBJECT_FLAGS = $(LTO) -fvisibility=hidden -fasynchronous-unwind-tables -fno-plt
# These two run before a sanitizer has started.
$(call objects,shim/entry/dlsym.c shim/entry/asan.c): OBJECT_FLAGS += -fno-sanitize=all
# LTO would cost the demo's stacks their file names.
$(call objects,tools/demo/*.c): OBJECT_FLAGS = -g
# A driver's signatures are fixed, and it has no use for most arguments.
$(SIM_OBJECTS): OBJECT_FLAGS += -Wno-unused-parameter

$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/have-level-zero
	@mkdir -p $(@D)
	$(COMPILE) $(OBJECT_FLAGS) -c $< -o $@

$(BUILD)/obj/%.o: %.S Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# Bound at load: lazy binding would call into the dynamic linker while our locks are held.
$(BUILD)/libzealign.so: $(SHIM_OBJECTS) $(COMMON) shim/exports.map
	$(LINK) -shared -Wl,-z,now,-z,nodelete,--version-script=shim/exports.map \
		$(filter-out %.map,$^) $(SYSTEM_LIBS) -o $@

$(BUILD)/libzealign_sim.so: $(SIM_OBJECTS) $(COMMON)
	$(LINK) -shared $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/zealign: $(TOOL_OBJECTS) $(COMMON)
	$(LINK) $^ -ldl -o $@

$(BUILD)/graph_pool: $(call objects,tools/demo/*.c)
	$(LINK) $^ $(LOADER_LIBS) -o $@

demo: all $(BUILD)/graph_pool
	@tools/demo/show $(BUILD)

clean:
	rm -rf $(BUILD)

include tests/tests.mk
include tools/packaging/packaging.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
