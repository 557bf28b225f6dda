# The LibTorch worker alone, for scripts/cuda. Its sources and flags are CMake's: see cmake/cuda.cmake.
include $(KIT)/worker-sources.mk
torch := $(KIT)/torch

# Only the libraries differ. fmt comes with torch.
CXXFLAGS += -MMD -DFMT_HEADER_ONLY -isystem $(KIT)/include -isystem $(torch)/include \
  -isystem $(torch)/include/torch/csrc/api/include

# Nothing calls libtorch_cuda by name: it registers its operators as it loads.
$(KIT)/libexec/wisdom-bench/wisdom-worker-libtorch: $(objects)
	$(CXX) -fopenmp $^ -o $@ $(wildcard $(addprefix $(KIT)/lib/lib,$(addsuffix .so*,pcre2-8 simdjson utf8proc z))) \
	  -L$(torch)/lib -Wl,--no-as-needed -ltorch -ltorch_cpu -lc10 $(if $(wildcard $(torch)/lib/libtorch_cuda.so),-ltorch_cuda) -ldl \
	  -Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,'$$ORIGIN/../../lib',-rpath,'$(realpath $(torch))/lib'

$(KIT)/objects/%.o: %.cpp
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -c $< -o $@

-include $(objects:.o=.d)
