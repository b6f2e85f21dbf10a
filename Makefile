# make             the library, the tool and the simulator, under build/
# make demo        the bug on the simulator: failing, diagnosed, fixed
# make test        unit and whole-process tests; test-real, test-long, bench, fuzz, lint: see docs/
# make install     also uninstall, dist and deb
# V=1 shows the commands.

BUILD := build
DEPS := build/deps
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo clean

# Starts a recipe line: $(call show,VERB) prints one short line in place of the command.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
show = $(if $(V)$(SILENT),,@printf '  %-4s %s\n' $(1) $(2);)

# What the system lacks is unpacked under $(DEPS).
DEPS_LIB := $(DEPS)/usr/lib/$(shell $(CC) -print-multiarch 2>/dev/null)
UNPACK := tools/setup/unpack-debian $(DEPS)
has_header = $(CC) $(CPPFLAGS) -isystem $(DEPS)/usr/include -E -include $(1) -xc /dev/null >/dev/null 2>&1

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef \
	-Wvla $(if $(WERROR),-Werror)
LANGUAGE = -std=c11 -D_GNU_SOURCE -Ishim -Itools $(CPPFLAGS) -isystem $(DEPS)/usr/include
# So that the library's small modules are inlined into each other.
LTO := $(shell echo 'int f;' | $(CC) -flto=auto -shared -xc - -o /dev/null 2>/dev/null && echo -flto=auto)
# gcc's own way to clear a structure on x86 takes a tenth of what watching a call costs.
STRING_CALLS := $(shell $(CC) -Werror -mstringop-strategy=libcall -E -xc /dev/null >/dev/null 2>&1 && echo -mstringop-strategy=libcall)
# Counters that are stored one by one stall the CPU if they are then loaded in pairs.
NO_PAIRS := -fno-tree-slp-vectorize
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fPIC -MMD -MP
LINK = $(call show,LINK,$@) mkdir -p $(@D) && $(CC) $(LTO) $(CFLAGS) $(LDFLAGS) -Wl,--build-id
SYSTEM_LIBS := -ldl -pthread
LOADER_LIBS = -L$(DEPS_LIB) -Wl,-rpath,"$$PWD/$(DEPS_LIB)" -lze_loader

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(wildcard $(1))))
COMMON := $(call objects,shim/common/base/*.c shim/common/contract/*.c)
CORE_OBJECTS := $(call objects,$(patsubst %,shim/common/%/*.c,driver ask account ledger finding rules))
PATCH_OBJECTS := $(call objects,shim/patch/*.c)
SHIM_OBJECTS := $(call objects,shim/os/*.c shim/output/*.c shim/live/*.c shim/entry/*.[cS]) \
	$(PATCH_OBJECTS)
SIM_OBJECTS := $(call objects,tools/sim/*.c)
REPORT_SOURCES := $(wildcard $(patsubst %,tools/%/*.c,base log analysis format))
REPORT_OBJECTS := $(call objects,$(REPORT_SOURCES))
TOOL_OBJECTS := $(call objects,tools/cli/*.c) $(REPORT_OBJECTS)

all: $(BUILD)/libzealign.so $(BUILD)/libzealign_sim.so $(BUILD)/zealign

$(BUILD)/have-level-zero:
	@mkdir -p $(@D)
	@$(call has_header,level_zero/ze_api.h) || $(UNPACK) libze-dev libze1
	@touch $@

# Stacks are taken through our frames, and exceptions thrown through them.
OBJECT_FLAGS = $(LTO) $(STRING_CALLS) $(NO_PAIRS) -fvisibility=hidden -fasynchronous-unwind-tables -fno-plt
# These run before a sanitizer has started.
$(call objects,shim/entry/early.c shim/entry/getenv.c shim/entry/register_atfork.c shim/os/atfork.c \
	shim/os/plain_lookup.c shim/os/symbols.c): OBJECT_FLAGS += -fno-sanitize=all
# The assembler includes a file, which link-time optimisation would look for in another folder.
$(call objects,tools/cli/self_test.c): OBJECT_FLAGS =
$(call objects,tools/cli/self_test.c): tests/drivers.txt
# LTO would cost the demo's stacks their file names.
$(call objects,tools/demo/*.c): OBJECT_FLAGS = -g
# A driver's signatures are fixed, and it has no use for most arguments.
$(SIM_OBJECTS): OBJECT_FLAGS += -Wno-unused-parameter

$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/have-level-zero
	@mkdir -p $(@D)
	$(call show,CC,$<) $(COMPILE) $(OBJECT_FLAGS) -c $< -o $@

$(BUILD)/obj/%.o: %.S Makefile
	@mkdir -p $(@D)
	$(call show,AS,$<) $(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# Bound at load: lazy binding would call into the dynamic linker while our locks are held.
$(BUILD)/libzealign.so: $(SHIM_OBJECTS) $(CORE_OBJECTS) $(COMMON) shim/entry/exports.map
	$(LINK) -shared -Wl,-z,now,-z,nodelete,--version-script=shim/entry/exports.map \
		$(filter-out %.map,$^) $(SYSTEM_LIBS) -o $@

$(BUILD)/libzealign_sim.so: $(SIM_OBJECTS) $(COMMON)
	$(LINK) -shared $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/zealign: $(TOOL_OBJECTS) $(CORE_OBJECTS) $(COMMON)
	$(LINK) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/graph_pool: $(call objects,tools/demo/*.c)
	$(LINK) $^ $(LOADER_LIBS) -o $@

demo: all $(BUILD)/graph_pool
	@tools/demo/show $(BUILD)

clean:
	rm -rf $(BUILD)

include tools/packaging/packaging.mk
include tests/tests.mk
include tests/engine.mk
include tests/stacks.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
