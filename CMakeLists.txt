cmake_minimum_required(VERSION 3.18...3.31)
project(streetform LANGUAGES CXX)

option(STREETFORM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(OpenMP REQUIRED)

include_directories(cpp)
include_directories(SYSTEM third_party/eigen)
add_compile_definitions(EIGEN_MPL2_ONLY EIGEN_DONT_PARALLELIZE)
add_compile_options(-Wall -Wextra -fno-math-errno -fno-trapping-math)
if(STREETFORM_SANITIZE)
  add_compile_options(-O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined
                      -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # NumPy needs as much. With SSE 4, GCC 12 can spill to MMX registers and never clear them, after
  # which the next x87 instruction anywhere in the process, as in fmod, gives NaN.
  add_compile_options(-msse4.2 -mpopcnt -mno-mmx)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER sources EXCLUDE REGEX "/volume/kernels/kernels[.]cpp$")
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE OpenMP::OpenMP_CXX)

# The volume's inner loops are compiled once per instruction set and chosen at run time.
# They include no Eigen, which must be compiled under one set of flags only.
function(add_kernels name)
  add_library(kernels_${name} OBJECT cpp/volume/kernels/kernels.cpp)
  target_compile_definitions(kernels_${name} PRIVATE SF_KERNELS=${name}_kernels)
  target_compile_options(kernels_${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_link_libraries(_core PRIVATE kernels_${name})
endfunction()

add_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512dq -mfma)
endif()

install(TARGETS _core DESTINATION streetform)
