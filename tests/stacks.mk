# The stack walker's test programs, and the hosts that try it.

.PHONY: walker-programs bench-stacks

# These need only libc, so that they can be built for another architecture or an older glibc.
W := $(T)/stacks
WALKER_SOURCES := $(patsubst %,shim/os/%.c,stack stack_walk frame_cache unwind_rule own_stack readable lasting own_pages \
	modules symbols peek python_layout python_lines python_stack)
WALKER := $(call objects,$(WALKER_SOURCES) shim/os/process.c tests/stacks/walk.c) $(COMMON)
# RPATH, since a sanitizer's dlopen would not see the program's RUNPATH.
WITH_WALKER = -L$(W) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN',-z,now -lwalk
$(call objects,tests/stacks/walk.c): OBJECT_FLAGS += $(LTO)
$(W)/libwalk.so: $(WALKER)
	$(TEST_LINK) -shared -Wl,-z,now,--version-script=tests/stacks/exports.map
$(W)/compare.so: $(WALKER) $(call objects,tests/stacks/compare.c)
	$(TEST_LINK) -shared -Wl,-z,now,--version-script=tests/stacks/exports.map
PLUGINS := $(patsubst %,$(W)/%_frame.so,small equal large)
$(PLUGINS): tests/stacks/plugin.c
	$(TEST_C) -shared -fno-sanitize=all $(if $(findstring large,$(@F)),-DFRAME_SIZE=2000) $< -o $@
$(W)/walker: $(call objects,tests/stacks/walker*.c) $(COMMON) | $(W)/libwalk.so $(PLUGINS)
	$(TEST_LINK) $(WITH_WALKER)
$(W)/bench: $(call objects,tests/stacks/bench.c) | $(W)/libwalk.so $(PLUGINS)
	$(TEST_LINK) $(WITH_WALKER)
# To list what the walker imports, which link-time optimisation would hide.
$(W)/parts.o: $(WALKER_SOURCES) | $(BUILD)/have-level-zero
	$(TEST_C) -r $^ -o $@
walker-programs: $(W)/walker $(W)/libwalk.so $(PLUGINS)
test-programs: walker-programs $(W)/compare.so $(W)/parts.o

walker-variant-%: variant-%
	@[ ! -e $(BUILD)/$*/can-build ] || $(MAKE) -s BUILD=$(BUILD)/$* CFLAGS='$(VARIANT_$*)' LTO= walker-programs
test-variants test-long: $(addprefix walker-variant-,asan tsan plain)

# Programs for addr2line. The second has 40 MB of debug information, in copies of one unit.
# They are compiled without LTO, under which GNU's addr2line loses the names of files.
HOLDER_CXX = $(call show,CXX,$@) mkdir -p $(@D) && $(CXX) -std=c++17 -O2 -g -Wall -Wextra -Werror
HOLDER := $(W)/holder.o $(LINKED) $(COMMON)
$(W)/holder.o $(W)/ballast.o: $(W)/%.o: tests/stacks/%.cpp
	$(HOLDER_CXX) -c $< -o $@
$(W)/holder: $(HOLDER)
	$(HOLDER_CXX) $(LTO) $^ $(SYSTEM_LIBS) $(LOADER_LIBS) -o $@
$(W)/large_holder: $(W)/ballast.o $(HOLDER)
	$(HOLDER_CXX) $(LTO) $$(yes $< | head -n $$((40000000 / $$(size -A $< | awk '/^.debug_info/ { print $$2 }')))) \
		$(HOLDER) $(SYSTEM_LIBS) $(LOADER_LIBS) -o $@
test-programs: $(if $(shell command -v $(CXX)),$(W)/holder)

bench-stacks: all $(W)/large_holder $(W)/bench $(W)/libwalk.so
	@BUILD="$(BUILD)" tests/bench/stacks
bench: $(if $(filter stacks,$(or $(PARTS),stacks)),bench-stacks)

# Hosts that others wrote. As with real-setup, the programs can be built only after the script has run.
.PHONY: hosts-setup host-programs
$(REAL)/gpu.so: $(LINKED) $(COMMON)
	$(TEST_LINK) -shared $(LOADER_LIBS)
$(REAL)/fibers: $(call test_objects,real/hosts/fibers) $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
host-programs: $(REAL)/gpu.so $(REAL)/fibers
hosts-setup: real-setup
	@tests/real/setup-hosts $(REAL)
	@$(MAKE) -s host-programs
test-real: hosts-setup

# The kernel's count of a card's memory
$(REAL)/count: $(call test_objects,real/count) $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
$(T)/fdinfo: $(call test_objects,programs/fdinfo) $(COMMON)
	$(TEST_LINK)
real-programs: $(REAL)/count
test-programs: $(T)/fdinfo

# A command for `zealign run` to pass signals to
$(T)/counter: $(call test_objects,programs/counter)
	$(TEST_LINK)
test-programs: $(T)/counter
