# The programs whose kernels run on the simulator. As those of tests.mk, they can be built only once
# tests/real/setup has run, hence the second make.

.PHONY: engine-programs engine-setup bench-kernels

has_tree = $(wildcard $(REAL)/$(1)/.complete)
ICPX_COMMAND = $(call show,ICPX,$@) $(REAL)/icpx/bin/icpx --no-default-config --gcc-toolchain=/usr -O1 \
	-fp-model=precise -Wall -Wextra -Werror -o $@

$(addprefix $(REAL)/,results hazards globals): $(REAL)/%: tests/real/icpx/%.cpp
	$(ICPX_COMMAND) -fsycl $<
$(REAL)/sums: tests/real/icpx/sums.cpp
	$(ICPX_COMMAND) -fsycl -g $<
$(REAL)/sanitized: tests/real/icpx/sanitized.cpp
	$(ICPX_COMMAND) -fsycl -g -Xarch_device -fsanitize=address $<
$(REAL)/for_sycl_2026.o: tests/real/icpx/for_sycl_2026.c
	$(TEST_C) -c $< -o $@
$(REAL)/results-2026.2.1: tests/real/icpx/results.cpp $(REAL)/for_sycl_2026.o
	$(ICPX_COMMAND) -fsycl -nolibsycl -w -I$(REAL)/sycl-2026.2.1/include $^ $(REAL)/sycl-2026.2.1/lib/libsycl.so.9 \
		-Wl,--wrap=__sycl_register_lib,--wrap=__sycl_unregister_lib
# conda-forge's icpx comes without OpenMP's libraries, for the host or for the device. It insists
# on the device's, so it gets empty ones, which do for a plain loop.
OPENMP_STUBS := $(patsubst %,$(REAL)/icpx/opt/compiler/lib/libomp-%.o,spirvdevicertl itt-user-wrappers \
	itt-compiler-wrappers itt-stubs)
$(OPENMP_STUBS):
	$(TEST_C) -w -c -xc /dev/null -o $@
$(REAL)/offload: tests/real/icpx/offload.cpp $(OPENMP_STUBS)
	$(ICPX_COMMAND) -fiopenmp -fopenmp-targets=spir64 -Wno-deprecated -fno-openmp-device-lib=all -L$(REAL)/dpnp/lib $<
$(REAL)/launches: $(call test_objects,real/launches) $(LINKED) $(COMMON)
	$(TEST_LINK) $(LOADER_LIBS)
$(REAL)/bench_kernels: tests/bench/kernels.cpp
	$(ICPX_COMMAND) -fsycl -O2 $<

engine-programs: $(REAL)/launches $(if $(call has_tree,icpx),$(addprefix $(REAL)/,results hazards globals sums sanitized \
	$(if $(call has_tree,sycl-2026.2.1),results-2026.2.1) $(if $(call has_tree,dpnp),offload)))

engine-setup: real-setup
	@$(MAKE) -s engine-programs
test-real: engine-setup

bench-kernels: all real-setup
	@[ ! -e $(REAL)/icpx/.complete ] || $(MAKE) -s $(REAL)/bench_kernels
	@BUILD="$(BUILD)" tests/bench/kernels
bench: $(if $(filter kernels,$(or $(PARTS),kernels)),bench-kernels)
