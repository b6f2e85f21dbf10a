# The programs whose kernels run on the simulator. As those of tests.mk, they can be built only once
# tests/real/setup has run, hence the second make.

.PHONY: engine-programs engine-setup bench-kernels

has_tree = $(wildcard $(REAL)/$(1)/.complete)
ICPX_COMMAND = $(call show,ICPX,$@) $(REAL)/icpx/bin/icpx --no-default-config --gcc-toolchain=/usr -O1 \
	-fp-model=precise -Wall -Wextra -Werror -o $@

ICPX_HEADERS := $(wildcard tests/real/icpx/*.h)

$(addprefix $(REAL)/,results queues updates cards claimed hazards globals): $(REAL)/%: tests/real/icpx/%.cpp $(ICPX_HEADERS)
	$(ICPX_COMMAND) -fsycl $<
$(REAL)/claimed: ICPX_COMMAND += -fsycl-device-code-split=per_kernel
$(REAL)/meanwhile: tests/real/icpx/meanwhile.cpp $(ICPX_HEADERS)
	$(ICPX_COMMAND) -fsycl -isystem $(DEPS)/usr/include $< $(LOADER_LIBS)
$(REAL)/sums: tests/real/icpx/sums.cpp
	$(ICPX_COMMAND) -fsycl -g $<
$(REAL)/sanitized: tests/real/icpx/sanitized.cpp
	$(ICPX_COMMAND) -fsycl -g -Xarch_device -fsanitize=address $<
$(REAL)/for_sycl_2026.o: tests/real/icpx/for_sycl_2026.c
	$(TEST_C) -c $< -o $@
FOR_2026 := $(patsubst %,$(REAL)/%-2026.2.1,results queues updates)
$(FOR_2026): $(REAL)/%-2026.2.1: tests/real/icpx/%.cpp $(REAL)/for_sycl_2026.o $(ICPX_HEADERS)
	$(ICPX_COMMAND) -fsycl -nolibsycl -w -I$(REAL)/sycl-2026.2.1/include $(filter-out %.h,$^) \
		$(REAL)/sycl-2026.2.1/lib/libsycl.so.9 -Wl,--wrap=__sycl_register_lib,--wrap=__sycl_unregister_lib
# conda-forge's icpx comes without OpenMP's libraries, for the host or for the device. It insists
# on the device's, so it gets empty ones, which do for a plain loop.
OPENMP_STUBS := $(patsubst %,$(REAL)/icpx/opt/compiler/lib/libomp-%.o,spirvdevicertl itt-user-wrappers \
	itt-compiler-wrappers itt-stubs)
$(OPENMP_STUBS):
	$(TEST_C) -w -c -xc /dev/null -o $@
$(REAL)/offload: tests/real/icpx/offload.cpp $(OPENMP_STUBS)
	$(ICPX_COMMAND) -fiopenmp -fopenmp-targets=spir64 -Wno-deprecated -fno-openmp-device-lib=all -L$(REAL)/dpnp/lib $<
$(REAL)/launches $(REAL)/later_calls: $(REAL)/%: $(BUILD)/obj/tests/real/%.o $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
$(REAL)/oracle_%: $(BUILD)/obj/tests/real/oracle/%.o $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
# Each module of limits.cl is named for its macro and that macro's value.
LIMITS := $(patsubst %,$(REAL)/limits/%,NOTHING-1 REQUIRED_GROUP-64 REQUIRED_GROUP-2048 SUB_GROUP-8 SUB_GROUP-16 \
	SUB_GROUP-64 LOCAL_KIB-32 LOCAL_KIB-100 LOCAL_KIB-200 DOUBLES-1)
$(LIMITS): $(REAL)/limits/%: tests/real/oracle/limits.cl
	$(call show,CL,$@) mkdir -p $(@D) && $(REAL)/icpx/bin/compiler/clang --no-default-config -target spir64 \
		-cl-std=CL2.0 -O1 -D$(subst -,=,$*) -emit-llvm -c $< -o - | $(REAL)/icpx/bin/compiler/llvm-spirv - -o $@
$(REAL)/aspects-%: tests/real/oracle/aspects.cpp
	$(call sycl_compile,$*)
CCL_FLAGS = -L$(REAL)/ccl/lib -Wl,--allow-shlib-undefined
$(REAL)/all_reduce: tests/real/sycl/all_reduce.cpp
	$(call sycl_compile,2026.2.1) $(CCL_FLAGS) -l:libccl.so.2
$(REAL)/profiled: tests/real/sycl/profiled.cpp
	$(call sycl_compile,2026.2.1) $(CCL_FLAGS) -lpti_view
$(REAL)/shared_event: tests/real/sycl/shared_event.cpp
	$(call sycl_compile,2026.2.1)
$(REAL)/bench_kernels: tests/bench/kernels.cpp
	$(ICPX_COMMAND) -fsycl -O2 $<

ICPX_PROGRAMS := $(LIMITS) $(addprefix $(REAL)/,results queues updates cards claimed hazards meanwhile globals sums sanitized) \
	$(if $(call has_tree,sycl-2026.2.1),$(FOR_2026)) $(if $(call has_tree,dpnp),$(REAL)/offload)
engine-programs: $(if $(filter 2026.2.1,$(RUNTIMES)),$(REAL)/shared_event)
engine-programs: $(addprefix $(REAL)/,launches later_calls oracle_properties oracle_refusals) \
	$(patsubst %,$(REAL)/aspects-%,$(filter 2025.3.2 2026.2.1,$(RUNTIMES))) \
	$(if $(and $(filter 2026.2.1,$(RUNTIMES)),$(call has_tree,ccl)),$(REAL)/all_reduce $(REAL)/profiled) \
	$(if $(call has_tree,icpx),$(ICPX_PROGRAMS))

engine-setup: real-setup
	@tests/real/setup-engine $(REAL)
	@$(MAKE) -s engine-programs
test-real: engine-setup

bench-kernels: all real-setup
	@[ ! -e $(REAL)/icpx/.complete ] || $(MAKE) -s $(REAL)/bench_kernels
	@BUILD="$(BUILD)" tests/bench/kernels
bench: $(if $(filter kernels,$(or $(PARTS),kernels)),bench-kernels)

# What `make test` needs for the simulator.
SIM_PROGRAMS := $(addprefix $(T)/,sim_memory sim_modules sim_cards)
$(SIM_PROGRAMS): $(T)/%: $(BUILD)/obj/tests/programs/%.o $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
$(T)/stuck_engine.so: $(call test_objects,programs/stuck_engine)
	$(TEST_LINK) -shared
test-programs: $(SIM_PROGRAMS) $(T)/stuck_engine.so
