/* cudaenv's version of the helpers in the SDK of CUDA 4: error checks, options, comparisons and
 * timers. It lacks the functions for images and data files, and needs no library. */
#ifndef CUDAENV_CUTIL_H
#define CUDAENV_CUTIL_H

#include <helper_cuda.h>
#include <helper_timer.h>
#include <math.h>
#include <vector>

enum CUTBoolean {
	CUTFalse = 0,
	CUTTrue = 1
};

/* The SDK's own functions report success as CUTTrue, and CUDA's as 0. These macros were blocks, so
 * code may leave out the semicolon after them. */
#define CUT_SAFE_CALL(call)                                                                        \
	{                                                                                          \
		::check((call) != CUTTrue, #call, __FILE__, __LINE__);                             \
	}
#define CUDA_SAFE_CALL(call)                                                                       \
	{                                                                                          \
		checkCudaErrors(call);                                                             \
	}
#define CUDA_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#define CU_SAFE_CALL CUDA_SAFE_CALL
#define CUFFT_SAFE_CALL CUDA_SAFE_CALL
#define CUT_CHECK_ERROR(message)                                                                   \
	{                                                                                          \
		getLastCudaError(message);                                                         \
	}
#define CUT_DEVICE_INIT(argc, argv) findCudaDevice((argc), (const char **)(argv))
#define CUT_EXIT(argc, argv) exit(EXIT_SUCCESS)

inline CUTBoolean cutCheckCmdLineFlag(int argc, const char **argv, const char *name)
{
	return checkCmdLineFlag(argc, argv, name) ? CUTTrue : CUTFalse;
}

/* These three leave the value alone if the option is absent. */
inline CUTBoolean cutGetCmdLineArgumenti(int argc, const char **argv, const char *name, int *value)
{
	if (checkCmdLineFlag(argc, argv, name))
		*value = getCmdLineArgumentInt(argc, argv, name);
	return cutCheckCmdLineFlag(argc, argv, name);
}

inline CUTBoolean cutGetCmdLineArgumentf(int argc, const char **argv, const char *name,
                                         float *value)
{
	if (checkCmdLineFlag(argc, argv, name))
		*value = getCmdLineArgumentFloat(argc, argv, name);
	return cutCheckCmdLineFlag(argc, argv, name);
}

inline CUTBoolean cutGetCmdLineArgumentstr(int argc, const char **argv, const char *name,
                                           char **value)
{
	if (checkCmdLineFlag(argc, argv, name))
		getCmdLineArgumentString(argc, argv, name, value);
	return cutCheckCmdLineFlag(argc, argv, name);
}

/* Whether no two elements differ by more than `tolerance`. */
inline CUTBoolean cutComparefe(const float *expected, const float *found, unsigned count,
                               float tolerance)
{
	for (unsigned i = 0; i < count; i++)
		if (!(fabsf(expected[i] - found[i]) <= tolerance))
			return CUTFalse;
	return CUTTrue;
}

inline CUTBoolean cutComparef(const float *expected, const float *found, unsigned count)
{
	return cutComparefe(expected, found, count, 0);
}

/* A timer is known by its place here. Place 0 stays empty, for a timer that was never created. */
inline std::vector<StopWatchInterface *> &cudaenv_timers()
{
	static std::vector<StopWatchInterface *> timers(1);
	return timers;
}

inline StopWatchInterface **cudaenv_timer(unsigned timer)
{
	return &cudaenv_timers()[timer < cudaenv_timers().size() ? timer : 0];
}

inline CUTBoolean cutCreateTimer(unsigned *timer)
{
	*timer = (unsigned)cudaenv_timers().size();
	cudaenv_timers().push_back(new StopWatchInterface);
	return CUTTrue;
}

inline CUTBoolean cutDeleteTimer(unsigned timer)
{
	return (CUTBoolean)sdkDeleteTimer(cudaenv_timer(timer));
}

inline CUTBoolean cutStartTimer(unsigned timer)
{
	return (CUTBoolean)sdkStartTimer(cudaenv_timer(timer));
}

inline CUTBoolean cutStopTimer(unsigned timer)
{
	return (CUTBoolean)sdkStopTimer(cudaenv_timer(timer));
}

inline CUTBoolean cutResetTimer(unsigned timer)
{
	return (CUTBoolean)sdkResetTimer(cudaenv_timer(timer));
}

inline float cutGetTimerValue(unsigned timer)
{
	return sdkGetTimerValue(cudaenv_timer(timer));
}

inline float cutGetAverageTimerValue(unsigned timer)
{
	return sdkGetAverageTimerValue(cudaenv_timer(timer));
}

#endif
