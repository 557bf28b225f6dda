# The LibTorch worker alone, for scripts/cuda. Not CMake, since a CUDA LibTorch's CMake package demands the CUDA toolkit.
modules := core protocol graph text checkpoint worker engines/common engines/libtorch
sources := $(shell find $(modules:%=src/%) -name '*.cpp' -not -path '*/micro*')
objects := $(sources:%.cpp=$(KIT)/objects/%.o)
torch := $(KIT)/torch

# fmt comes with torch.
CXXFLAGS := -std=c++20 -O2 -DNDEBUG -DFMT_HEADER_ONLY -fopenmp -MMD -Iinclude -isystem $(KIT)/include \
  -isystem $(torch)/include -isystem $(torch)/include/torch/csrc/api/include
$(KIT)/objects/src/text/%.o: CXXFLAGS += -Isrc/text
$(KIT)/objects/src/engines/libtorch/kernels/%.o: CXXFLAGS += -ffp-contract=fast -Wno-psabi -mavx2 -mfma

# Nothing calls libtorch_cuda by name: it registers its operators as it loads.
$(KIT)/libexec/wisdom-bench/wisdom-worker-libtorch: $(objects)
	$(CXX) -fopenmp $^ -o $@ $(wildcard $(addprefix $(KIT)/lib/lib,$(addsuffix .so*,simdjson utf8proc z))) \
	  -L$(torch)/lib -Wl,--no-as-needed -ltorch -ltorch_cpu -lc10 $(if $(wildcard $(torch)/lib/libtorch_cuda.so),-ltorch_cuda) -ldl \
	  -Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,'$$ORIGIN/../../lib',-rpath,'$(realpath $(torch))/lib'

$(KIT)/objects/%.o: %.cpp
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -c $< -o $@

-include $(objects:.o=.d)
