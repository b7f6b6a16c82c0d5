/* Uses the helpers in the SDK of CUDA 4. Prints the option -n, and a length that a kernel works out
 * if the option -gpu is given. */
#include <assert.h>
#include <cutil_inline.h>
#include <cutil_math.h>
#include <unistd.h>

static __device__ float result;

static __global__ void kernel()
{
	result = length(make_float2(3, 4));
}

static void time_a_nap()
{
	unsigned timer = 0;
	unsigned idle = 0;
	cutilCheckError(cutCreateTimer(&timer));
	CUT_SAFE_CALL(cutCreateTimer(&idle))
	cutStartTimer(timer);
	usleep(2000);
	cutStopTimer(timer);
	assert(cutGetTimerValue(timer) >= 2 && cutGetTimerValue(idle) == 0);
	cutDeleteTimer(timer);
	assert(cutGetTimerValue(timer) == 0 && cutGetTimerValue(99) == 0);
}

int main(int argc, const char **argv)
{
	int n = 0;
	int absent = 9;
	float found = 0;
	const float ones[] = { 1, 1 };
	const float nearly[] = { 1, 1.25f };
	time_a_nap();
	assert(cutComparefe(ones, nearly, 2, 0.25f) && !cutComparefe(ones, nearly, 2, 0.2f));
	assert(cutComparef(ones, nearly, 1) && !cutComparef(ones, nearly, 2));
	cutGetCmdLineArgumenti(argc, argv, "n", &n);
	assert(!cutGetCmdLineArgumenti(argc, argv, "absent", &absent) && absent == 9);
	if (cutCheckCmdLineFlag(argc, argv, "fail"))
		cutilSafeCall(cudaErrorInvalidValue);
	if (cutCheckCmdLineFlag(argc, argv, "gpu")) {
		cutilDeviceInit(argc, argv);
		kernel<<<1, 1>>>();
		cutilCheckMsg("the launch");
		CUDA_SAFE_CALL(cudaMemcpyFromSymbol(&found, result, sizeof found));
	} else {
		found = length(make_float2(3, 4));
	}
	printf("%d %g\n", n, found);
}
