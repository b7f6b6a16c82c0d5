/* cudaenv's version of the later names for the helpers in the SDK of CUDA 4. */
#ifndef CUDAENV_CUTIL_INLINE_H
#define CUDAENV_CUTIL_INLINE_H

#include <cuda.h>
#include <cutil.h>

#define cutilSafeCall checkCudaErrors
#define cutilSafeCallNoSync checkCudaErrors
#define cutilDrvSafeCall checkCudaErrors
#define cufftSafeCall checkCudaErrors
#define cutilCheckError CUT_SAFE_CALL
#define cutilCheckMsg getLastCudaError
#define cutilExit CUT_EXIT
#define cutilDeviceInit CUT_DEVICE_INIT
#define cutilChooseCudaDevice CUT_DEVICE_INIT
#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
#define cutGetMaxGflopsDeviceId gpuGetMaxGflopsDeviceId

#endif
