/* The names that helper_cuda_gl.h and its functions had in the SDK of CUDA 4. */
#include <cutil_inline.h>
#include <helper_cuda_gl.h>

#define cutilGLDeviceInit CUT_DEVICE_INIT
#define cutilChooseCudaGLDevice CUT_DEVICE_INIT
