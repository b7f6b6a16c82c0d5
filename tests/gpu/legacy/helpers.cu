/* Uses the helpers of NVIDIA's samples. With the option -gpu, a kernel repeats the arithmetic. */
#include <helper_cuda.h>
#include <helper_functions.h>
#include <helper_math.h>
#include <unistd.h>

/* Projects add such overloads, which the samples lack. */
inline __host__ __device__ int2 operator/(int2 a, int b)
{
	return make_int2(a.x / b, a.y / b);
}

static __host__ __device__ bool near(float3 a, float x, float y, float z)
{
	return fabsf(a.x - x) + fabsf(a.y - y) + fabsf(a.z - z) < 1e-5f;
}

static __host__ __device__ void compute()
{
	float3 a = make_float3(1, 2, 3), b = make_float3(4, 6, 8), c = a;
	c += b, c *= 2, c -= a, c /= make_float3(3, 7, 19);
	assert(near(c, 3, 2, 1));
	assert(near(12 / b - a * a, 2, -2, -7.5f) && near(1 - a, 0, -1, -2) &&
	       near(-a, -1, -2, -3));
	assert(dot(a, b) == 40 && near(cross(a, b), -2, 4, -2) && length(make_float2(3, 4)) == 5);
	assert(near(normalize(make_float3(0, 3, 4)), 0, 0.6f, 0.8f));
	assert(near(lerp(a, b, 0.25f), 1.75f, 3, 4.25f) && near(clamp(b, 5, 7), 5, 6, 7));
	assert(near(fminf(a, c), 1, 2, 1) && near(fmaxf(a, c), 3, 2, 3) &&
	       near(fabs(a - 2), 1, 0, 1));
	assert(near(floorf(a / -2), -1, -1, -2) && near(fracf(a / -4), 0.75f, 0.5f, 0.25f));
	assert(near(fmodf(b, a + 2), 1, 2, 3) && near(reflect(a, make_float3(0, 1, 0)), 1, -2, 3));
	assert(near(smoothstep(make_float3(0), make_float3(4), a), 0.15625f, 0.5f, 0.84375f));
	assert(make_float4(a).w == 0 && make_float4(a, 9).w == 9 && make_float2(a).y == 2);
	int3 i = make_int3(a * -1.5f);
	assert(near(make_float3(abs(i)), 1, 3, 4) &&
	       near(make_float3(max(i, make_int3(-3))), -1, -3, -3));
	assert(near(make_float3(min(make_uint3(7, 1, 9), make_uint3(5u)) * dim3(1, 2, 3)), 5, 2,
	            15));
	assert((make_int2(6, 9) / 3).y == 3 && clamp(make_int4(8), 0, 3).w == 3);
}

static __global__ void kernel()
{
	compute();
}

static void time_two_naps()
{
	StopWatchInterface *watch = NULL;
	sdkCreateTimer(&watch);
	for (int i = 0; i < 2; i++) {
		sdkStartTimer(&watch);
		usleep(2000);
		sdkStopTimer(&watch);
	}
	assert(sdkGetTimerValue(&watch) >= 4);
	assert(sdkGetAverageTimerValue(&watch) == sdkGetTimerValue(&watch) / 2);
	sdkResetTimer(&watch);
	assert(sdkGetTimerValue(&watch) == 0);
	sdkDeleteTimer(&watch);
}

int main(int argc, const char **argv)
{
	char *name = NULL;
	compute();
	time_two_naps();
	if (checkCmdLineFlag(argc, argv, "gpu")) {
		findCudaDevice(argc, argv);
		assert(checkCudaCapabilities(3, 0) && !checkCudaCapabilities(99, 0));
		kernel<<<1, 1>>>();
		getLastCudaError("the launch");
		checkCudaErrors(cudaDeviceSynchronize());
	}
	if (checkCmdLineFlag(argc, argv, "fail"))
		checkCudaErrors(cudaErrorInvalidValue);
	bool has_name = getCmdLineArgumentString(argc, argv, "name", &name);
	printf("%d %g %s\n", getCmdLineArgumentInt(argc, argv, "n="),
	       getCmdLineArgumentFloat(argc, argv, "x"), has_name ? name : "-");
}
