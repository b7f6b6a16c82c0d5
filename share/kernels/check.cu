// The program that proves a toolkit. It prints tab-separated rows for src/check/.
//   check versions   says what it was built with and what it loaded
//   check run        also runs a kernel on each visible GPU, and compares its numbers
// std::function and cuda_fp16.h are what a wrong host compiler or a missing part breaks first. All
// of <functional> would make this take half as long again.
#include <stdio.h>
#include <string.h>
#if defined(__has_include)
#if __has_include(<bits/std_function.h>)
#include <bits/std_function.h>
#endif
#endif

#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

enum {
	BLOCKS = 16,
	THREADS = 64,
	COUNT = BLOCKS * THREADS
};

// Each thread takes its mirror image's input, through shared memory and half precision.
__global__ void mirror(const float *in, float *out)
{
	__shared__ float tile[THREADS];
	unsigned index = blockIdx.x * THREADS + threadIdx.x;
	tile[threadIdx.x] = __half2float(__float2half(in[index]));
	__syncthreads();
	out[index] = tile[THREADS - 1 - threadIdx.x] * 3.0f + (float)index;
}

static cudaError_t compute(int gpu, const float *in, float *out)
{
	const size_t size = COUNT * sizeof(float);
	float *memory = NULL;
	cudaError_t status = cudaSetDevice(gpu);
	if (!status)
		status = cudaMalloc((void **)&memory, 2 * size);
	if (!status)
		status = cudaMemcpy(memory, in, size, cudaMemcpyHostToDevice);
	if (!status) {
		mirror<<<BLOCKS, THREADS>>>(memory, memory + COUNT);
		status = cudaGetLastError();
	}
	if (!status)
		status = cudaMemcpy(out, memory + COUNT, size, cudaMemcpyDeviceToHost);
	cudaDeviceReset();
	cudaGetLastError();
	return status;
}

static void prove(int gpu)
{
	// Halves of small integers: exact in half precision, so the comparison can be exact.
	float in[COUNT], out[COUNT];
	for (int i = 0; i < COUNT; i++) {
		in[i] = (float)(i * 37 % 1021 - 510) / 2;
		out[i] = NAN;
	}
	auto expected = [&in](int i) {
		return in[i - i % THREADS + THREADS - 1 - i % THREADS] * 3 + i;
	};

	cudaError_t status = compute(gpu, in, out);
	if (status) {
		printf("gpu\t%d\terror\t%d\t%s\n", gpu, (int)status, cudaGetErrorString(status));
		return;
	}
	for (int i = 0; i < COUNT; i++) {
		if (!(out[i] == expected(i))) {
			printf("gpu\t%d\twrong\t0\telement %d is %g, not %g\n", gpu, i, out[i],
			       expected(i));
			return;
		}
	}
	printf("gpu\t%d\tright\n", gpu);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("compiler\t%d.%d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__,
	       __CUDACC_VER_BUILD__);
	printf("header\t%d\n", CUDART_VERSION);
	Dl_info info;
	void *symbol = dlsym(RTLD_NEXT, "cudaRuntimeGetVersion");
	if (symbol && dladdr(symbol, &info)) {
		printf("library\t");
		for (const char *at = info.dli_fname; *at; at++)
			printf(*at == '\n'   ? "\\n"
			       : *at == '\t' ? "\\t"
			       : *at == '\\' ? "\\\\"
			                     : "%c",
			       *at);
		printf("\n");
	}
	int runtime = 0;
	cudaRuntimeGetVersion(&runtime);
	printf("runtime\t%d\n", runtime);
	if (argc < 2 || strcmp(argv[1], "run") != 0)
		return 0;

	int count = 0;
	cudaError_t status = cudaGetDeviceCount(&count);
	if (status)
		printf("error\t%d\t%s\n", (int)status, cudaGetErrorString(status));
	for (int gpu = 0; !status && gpu < count; gpu++)
		prove(gpu);
	return 0;
}
