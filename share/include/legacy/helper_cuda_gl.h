/* cudaenv's version of the header with which NVIDIA's samples choose a GPU for OpenGL. Since
 * CUDA 5, that is the same as choosing one for any other work. */
#include <cuda_gl_interop.h>
#include <helper_cuda.h>

#define gpuGLDeviceInit findCudaDevice
#define findCudaGLDevice findCudaDevice
