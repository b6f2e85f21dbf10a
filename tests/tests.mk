# The tests' programs and the targets that run them. docs/testing.md describes each.

.PHONY: test test-variants test-real test-install test-long test-programs dlsym-programs real-programs \
	real-setup fuzz bench lint variant-asan variant-tsan variant-plain

T := $(BUILD)/tests
REAL := $(BUILD)/real
TEST_C = $(call show,CC,$@) mkdir -p $(@D) && $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -fPIC
test_objects = $(addprefix $(BUILD)/obj/tests/,$(addsuffix .o,$(1)))

$(BUILD)/have-test-tools: | $(BUILD)/have-level-zero
	@missing=; export PATH="$$PATH:$(DEPS)/usr/bin"; \
	$(call has_header,stdarg.h -include stddef.h -include setjmp.h -include cmocka.h) || \
		missing=libcmocka-dev; \
	for tool in bats jq; do command -v $$tool >/dev/null || missing="$$missing $$tool"; done; \
	[ -z "$$missing" ] || $(UNPACK) $$missing
	@touch $@

# Programs that use Level Zero
$(BUILD)/obj/tests/%.o: OBJECT_FLAGS = -g -Itests/programs
LINKED := $(call test_objects,programs/gpu programs/route_linked)
PLAY := $(call test_objects,programs/play programs/play_host programs/play_memory programs/play_bytes \
	programs/play_caller programs/play_habits programs/gpu) \
	$(BUILD)/obj/tools/base/script.o
LINKED_PROGRAMS := $(addprefix $(T)/,callers property packer accepted differential threads engine unwrapped \
	healthy neighbours)
TEST_LINK = $(LINK) $^ $(SYSTEM_LIBS) -o $@

$(LINKED_PROGRAMS): $(T)/%: $(BUILD)/obj/tests/programs/%.o $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
# Lazy binding would hide how much stack a call takes, and on_load.so and stall.so call back by name.
PLAY_FLAGS := -rdynamic -Wl,-z,now
$(T)/bystanders $(T)/rivals: $(T)/%: $(BUILD)/obj/tests/programs/%.o $(LINKED) $(COMMON)
	$(TEST_LINK) $(PLAY_FLAGS) $(LOADER_LIBS)
$(T)/play: $(PLAY) $(call test_objects,programs/route_linked) $(COMMON)
	$(TEST_LINK) $(PLAY_FLAGS) $(LOADER_LIBS)
$(T)/play.so: $(PLAY) $(call test_objects,programs/route_linked) $(COMMON)
	$(TEST_LINK) -shared $(LOADER_LIBS)
$(T)/play_opened: $(PLAY) $(call test_objects,programs/route_opened) $(COMMON)
	$(TEST_LINK) $(PLAY_FLAGS)
$(T)/plugin_host: $(call test_objects,programs/plugin_host)
	$(TEST_LINK)
$(T)/early_and_late.so: $(call test_objects,programs/early_and_late) $(LINKED) $(COMMON)
	$(TEST_LINK) -shared $(LOADER_LIBS)
$(T)/starve.so $(T)/on_load.so $(T)/other_getenv.so $(T)/stall.so $(T)/own_pointer.so $(T)/patient.so: $(T)/%.so: $(BUILD)/obj/tests/programs/%.o
	$(TEST_LINK) -shared

# Programs that need only libc, so that they can be built for another architecture
D := $(T)/dlsym
DLSYM_SOURCES := tests/programs/dlsym
DLSYM_C = $(TEST_C) $< -o $@
BESIDE = -L$(D) -Wl,--no-as-needed,-rpath,'$$ORIGIN'
$(D)/libfirst.so: NUMBER = 1
$(D)/libsecond.so: NUMBER = 2
$(D)/plugin.so: NUMBER = 3
$(D)/libfirst.so $(D)/libsecond.so $(D)/plugin.so: $(DLSYM_SOURCES)/member.c | $(BUILD)/have-level-zero
	$(DLSYM_C) -shared -DNUMBER=$(NUMBER) -ldl
$(D)/loader.so $(D)/driver.so: $(DLSYM_SOURCES)/tiny_loader.c | $(BUILD)/have-level-zero
	$(DLSYM_C) -shared $(if $(findstring loader,$(@F)),-DIS_LOADER)
# Any instrumentation would cost it its tail call.
$(D)/other_hook.so: override CFLAGS = -O2
$(D)/other_hook.so: $(DLSYM_SOURCES)/other_hook.c
	$(DLSYM_C) -shared -ldl
$(D)/libsycl.so: $(DLSYM_SOURCES)/throwing_sycl.c $(D)/loader.so
	$(DLSYM_C) -shared $(BESIDE) -l:loader.so -pthread
$(D)/scopes: $(DLSYM_SOURCES)/scopes.c $(D)/libfirst.so $(D)/libsecond.so
	$(DLSYM_C) $(BESIDE) -lfirst -lsecond -ldl
$(D)/unwinding: $(DLSYM_SOURCES)/unwinding.c $(D)/libsycl.so
	$(DLSYM_C) -fexceptions $(BESIDE) -lsycl -l:loader.so -pthread
dlsym-programs: $(BUILD)/libzealign.so \
	$(addprefix $(D)/,scopes unwinding plugin.so driver.so other_hook.so)

UNIT_OBJECTS := $(call objects,tests/unit/*.c)
$(UNIT_OBJECTS): | $(BUILD)/have-test-tools
# It stands in for a driver, whose signatures are fixed.
$(call test_objects,unit/drive): OBJECT_FLAGS += -Wno-unused-parameter
$(T)/unit: $(UNIT_OBJECTS) $(call objects,shim/output/log_name.c \
		shim/os/process.c shim/os/state_lock.c) $(PATCH_OBJECTS) $(REPORT_OBJECTS) $(CORE_OBJECTS) $(COMMON)
	$(TEST_LINK) -L$(DEPS_LIB) -Wl,-rpath,"$$PWD/$(DEPS_LIB)" -lcmocka

test-programs: all $(MAN_PAGES) dlsym-programs $(BUILD)/graph_pool $(LINKED_PROGRAMS) $(addprefix $(T)/,unit \
	play play.so play_opened plugin_host early_and_late.so starve.so on_load.so other_getenv.so rivals stall.so \
	own_pointer.so patient.so)

# The same sources under other flags. Where the compiler cannot do it, those tests are skipped.
VARIANT_asan := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
VARIANT_tsan := -O1 -g -fsanitize=thread
VARIANT_plain := -O0 -g --coverage
SANITIZED := libzealign.so libzealign_sim.so $(addprefix tests/,unit property packer threads bystanders play)
variant-asan variant-tsan variant-plain: variant-%: $(BUILD)/have-test-tools
	@mkdir -p $(BUILD)/$*
	@if echo 'int main(void){return 0;}' | \
		$(CC) $(VARIANT_$*) -xc - -o $(BUILD)/$*/can-build 2>/dev/null; then \
		$(MAKE) -s BUILD=$(BUILD)/$* CFLAGS='$(VARIANT_$*)' LTO= \
			$(if $(filter plain,$*),dlsym-programs,$(addprefix $(BUILD)/$*/,$(SANITIZED))); fi

RUN_TESTS = BUILD="$(BUILD)" DEPS="$(DEPS)" DEPS_LIB="$(DEPS_LIB)" CC="$(CC)" tests/run

suites = $(wildcard tests/$(1)/*.bats)

# A newcomer types no -j.
test:
	@$(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc)) test-programs
	@$(RUN_TESTS) $(call suites,process) $(T)/unit

test-variants: test-programs variant-asan variant-tsan variant-plain
	@$(RUN_TESTS) $(call suites,variants)

test-long: test-programs variant-asan variant-tsan variant-plain
	@SEEDS=400 $(RUN_TESTS) tests/process/properties.bats $(call suites,variants)
	@SEEDS=40 $(RUN_TESTS) tests/process/verdict.bats

# Intel's driver and SYCL. These exist only once tests/real/setup has run, hence the second make.
DRM_HEADERS := -isystem $(REAL)/system/usr/include -isystem $(REAL)/system/usr/include/x86_64-linux-gnu
RUNTIMES := $(if $(shell command -v $(CXX)), \
	$(patsubst $(REAL)/sycl-%/.complete,%,$(wildcard $(REAL)/sycl-*/.complete)))
sycl_compile = $(call show,CXX,$@) $(CXX) -std=c++17 -g -Wall -Wextra -Werror -Wno-deprecated-declarations -fPIC \
	-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING -isystem $(REAL)/sycl-$(1)/include $< \
	-L$(REAL)/sycl-$(1)/lib -Wl,-rpath,"$$PWD/$(REAL)/sycl-$(1)/lib" -lsycl -o $@

$(REAL)/fake_drm.so: $(wildcard tests/real/fake_drm/*)
	$(TEST_C) -shared -fvisibility=hidden -pthread $(DRM_HEADERS) $(filter %.c,$^) -o $@
$(REAL)/old_graph_pool.so: tests/real/sycl/old_graph_pool.c
	$(TEST_C) -shared $< -ldl -o $@
$(REAL)/granularity-%: tests/real/sycl/granularity.cpp
	$(call sycl_compile,$*)
$(REAL)/graph-2026.2.1: tests/real/sycl/graph.cpp
	$(call sycl_compile,2026.2.1)
$(REAL)/hog-%: tests/real/sycl/hog.cpp
	$(call sycl_compile,$*)
$(REAL)/pools-%: tests/real/sycl/pools.cpp
	$(call sycl_compile,$*)
$(REAL)/plugin_race: tests/real/sycl/plugin_race.cpp
	$(call sycl_compile,2025.3.2) -Itests/programs -rdynamic -pthread -ldl
$(REAL)/mpi_init: tests/real/mpi_init.c
	$(TEST_C) $< -ldl -o $@
$(REAL)/graph: tests/real/sycl/graph.cpp
	$(call sycl_compile,2025.3.2)
$(REAL)/graph.so: tests/real/sycl/graph.cpp
	$(call sycl_compile,2025.3.2) -shared
ICPX = $(call show,ICPX,$@) $(REAL)/icpx/bin/icpx --no-default-config --gcc-toolchain=/usr -fsycl -g -O1 \
	-Wall -Wextra -Werror $< -Wl,-rpath,"$$PWD/$(REAL)/icpx/lib" -o $@
$(REAL)/kernels: tests/real/icpx/kernels.cpp
	$(ICPX)
real-programs: $(if $(wildcard $(REAL)/icpx/.complete),$(REAL)/kernels)
real-programs: $(REAL)/old_graph_pool.so $(addprefix $(REAL)/granularity-,$(RUNTIMES)) \
	$(if $(filter 2025.3.2,$(RUNTIMES)),$(REAL)/graph $(REAL)/graph.so $(REAL)/hog-2025.3.2 $(REAL)/pools-2025.3.2 \
		$(REAL)/plugin_race) \
	$(if $(filter 2026.2.1,$(RUNTIMES)),$(REAL)/graph-2026.2.1 $(REAL)/hog-2026.2.1) $(REAL)/mpi_init \
	$(if $(wildcard $(REAL)/driver-current/build),$(REAL)/fake_drm.so)

real-setup: $(BUILD)/have-level-zero
	@tests/real/setup $(REAL)
	@$(MAKE) -s real-programs

test-real: test-programs real-setup
	@$(RUN_TESTS) $(call suites,real)

# It cannot be installed beside Lmod.
$(BUILD)/modules/usr/bin/modulecmd:
	@tools/setup/unpack-debian $(BUILD)/modules environment-modules || true

test-install: test-programs real-setup dist deb $(BUILD)/modules/usr/bin/modulecmd
	@$(RUN_TESTS) $(call suites,install)

$(T)/bench_%: $(BUILD)/obj/tests/bench/%.o $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
$(REAL)/bench_graph: tests/bench/graph.cpp
	$(call sycl_compile,2025.3.2) -O2
bench: all real-setup $(T)/play $(addprefix $(T)/bench_,calls scale measure paths wall rotate)
	@[ ! -e $(REAL)/graph ] || $(MAKE) -s $(REAL)/bench_graph
	@export BUILD="$(BUILD)" CC="$(CC)"; missed=0; tests/bench/cost $(PARTS) || missed=1; \
		tests/bench/run $(PARTS) || missed=1; \
		$(if $(filter memory,$(or $(PARTS),memory)),tests/bench/memory || missed=1;) exit $$missed

FUZZ_RUNS ?= 60000
$(BUILD)/fuzz_reader: tests/fuzz/reader.c $(REPORT_SOURCES) $(wildcard shim/common/*/*) \
		| $(BUILD)/have-level-zero
	$(call show,CC,$@) clang $(LANGUAGE) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(filter %.c,$^) -o $@
fuzz: $(BUILD)/fuzz_reader
	@rm -rf $(BUILD)/corpus && mkdir $(BUILD)/corpus
	@$< -seed=1 -runs=$(FUZZ_RUNS) -max_len=6000 -timeout=10 -dict=tests/fuzz/reader.dict \
		-print_final_stats=1 -artifact_prefix=$(BUILD)/ $(BUILD)/corpus tests/logs \
		>$(BUILD)/fuzz.log 2>&1 || { tail -n 60 $(BUILD)/fuzz.log; false; }
	@grep ^Done $(BUILD)/fuzz.log

lint: $(BUILD)/have-test-tools real-setup
	@REAL="$(REAL)" DRM_HEADERS="$(DRM_HEADERS)" LANGUAGE_FLAGS="$(LANGUAGE)" WARNINGS="$(WARNINGS)" tests/lint
