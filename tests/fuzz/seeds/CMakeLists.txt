project(x CUDA)
option(A "a b c d e" ON)
#[[ c ]]
if(A AND NOT CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
set(CMAKE_CUDA_ARCHITECTURES "52;90-real" native)
elseif(B)
find_package(CUDAToolkit 12.3...<13 REQUIRED)
endif()
target_link_libraries(x CUDA::cufft ${CUDA_curand_LIBRARY})
