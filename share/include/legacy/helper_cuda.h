/* cudaenv's version of the header with which NVIDIA's samples check errors and choose a GPU. */
#ifndef CUDAENV_HELPER_CUDA_H
#define CUDAENV_HELPER_CUDA_H

#include <cuda_runtime.h>
#include <helper_string.h>
#include <stdint.h>

#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

inline const char *_cudaGetErrorEnum(cudaError_t error)
{
	return cudaGetErrorName(error);
}

template <class Status> const char *_cudaGetErrorEnum(Status)
{
	return "a CUDA library's status";
}

/* The runtime and every library report success as 0. */
template <class Status> void check(Status status, const char *call, const char *file, int line)
{
	if (!status)
		return;
	fprintf(stderr, "%s:%d: %s failed with %d (%s)\n", file, line, call, (int)status,
	        _cudaGetErrorEnum(status));
	exit(EXIT_FAILURE);
}

#define checkCudaErrors(call) ::check((call), #call, __FILE__, __LINE__)
#define getLastCudaError(message) ::check(cudaGetLastError(), (message), __FILE__, __LINE__)

/* The CUDA cores in one multiprocessor of that compute capability. */
inline int _ConvertSMVer2Cores(int major, int minor)
{
	if (major == 3)
		return 192;
	if (major == 7 || ((major == 6 || major == 8) && minor == 0))
		return 64;
	return 128;
}

inline int cudaenv_gpu_attribute(cudaDeviceAttr attribute, int device)
{
	int value = 0;
	checkCudaErrors(cudaDeviceGetAttribute(&value, attribute, device));
	return value;
}

inline int gpuGetMaxGflopsDeviceId()
{
	int count = 0;
	int fastest = 0;
	double best_speed = 0;
	checkCudaErrors(cudaGetDeviceCount(&count));
	for (int device = 0; device < count; device++) {
		double speed = _ConvertSMVer2Cores(
		        cudaenv_gpu_attribute(cudaDevAttrComputeCapabilityMajor, device),
		        cudaenv_gpu_attribute(cudaDevAttrComputeCapabilityMinor, device));
		speed *= cudaenv_gpu_attribute(cudaDevAttrMultiProcessorCount, device);
		speed *= cudaenv_gpu_attribute(cudaDevAttrClockRate, device);
		if (speed > best_speed) {
			best_speed = speed;
			fastest = device;
		}
	}
	return fastest;
}

/* Selects the device and returns its number, or returns -1 if there is no such device. */
inline int gpuDeviceInit(int device)
{
	int count = 0;
	cudaDeviceProp properties;
	checkCudaErrors(cudaGetDeviceCount(&count));
	if (device >= count)
		return -1;
	device = MAX(device, 0);
	checkCudaErrors(cudaSetDevice(device));
	checkCudaErrors(cudaGetDeviceProperties(&properties, device));
	printf("Using GPU %d, the %s\n", device, properties.name);
	return device;
}

/* Selects the GPU that the option -device=N names, or else the fastest. */
inline int findCudaDevice(int argc, const char **argv)
{
	int device = checkCmdLineFlag(argc, argv, "device")
	                     ? getCmdLineArgumentInt(argc, argv, "device")
	                     : gpuGetMaxGflopsDeviceId();
	if (device < 0 || gpuDeviceInit(device) < 0) {
		fprintf(stderr, "there is no GPU %d\n", device);
		exit(EXIT_FAILURE);
	}
	return device;
}

/* Whether the current GPU has at least that compute capability. */
inline bool checkCudaCapabilities(int major, int minor)
{
	int device = 0;
	checkCudaErrors(cudaGetDevice(&device));
	int own_major = cudaenv_gpu_attribute(cudaDevAttrComputeCapabilityMajor, device);
	int own_minor = cudaenv_gpu_attribute(cudaDevAttrComputeCapabilityMinor, device);
	return own_major > major || (own_major == major && own_minor >= minor);
}

#endif
