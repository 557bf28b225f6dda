# The fuzzer, for scripts/fuzz. Not CMake, whose one build has one compiler and needs LibTorch.
target := x86_64-conda-linux-gnu
CXX := $(TOOLS)/bin/clang --driver-mode=g++ --no-default-config --target=$(target) --gcc-toolchain=$(LIBRARIES) \
  --sysroot=$(LIBRARIES)/$(target)/sysroot -pthread -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
CXXFLAGS := -std=c++20 -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -DFMT_SHARED -MMD -MP -Iinclude -Isrc/text \
  -isystem $(LIBRARIES)/include
LDLIBS := -L$(LIBRARIES)/lib -Wl,-rpath,$(LIBRARIES)/lib -lfmt -liconv -lpcre2-8 -lsimdjson -lutf8proc -lz

sources := $(shell find $(addprefix src/,core stats settings protocol record metrics text checkpoint) tests/fuzz -name '*.cpp')
objects := $(sources:%.cpp=$(OUT)/%.o)

$(OUT)/fuzzer: $(objects)
	$(CXX) $^ $(LDLIBS) -o $@

# See tests/fuzz/libfuzzer.cpp.
$(OUT)/src/core/files.o: private CXXFLAGS += -Dmmap=map_to_heap -Dmunmap=unmap_from_heap

$(OUT)/%.o: %.cpp $(OUT)/precompiled.pch
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -include-pch $(OUT)/precompiled.pch -c $< -o $@

$(OUT)/precompiled.pch: cmake/precompiled.hpp
	$(CXX) $(CXXFLAGS) -fpch-instantiate-templates -x c++-header $< -o $@

-include $(objects:.o=.d)
