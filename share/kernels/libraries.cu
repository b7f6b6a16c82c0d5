// One small call with a known answer to the library that WITH_<name> selects. The argument is the
// GPU's sm number, or 0 to only load. It prints tab-separated rows for src/check/libraries.c.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include <cuda_runtime.h>
#include <dlfcn.h>
#include <link.h>

static int print_loaded(struct dl_phdr_info *info, size_t, void *)
{
	printf("loaded\t%s\n", info->dlpi_name);
	return 0;
}

static void finish(int status)
{
	dl_iterate_phdr(print_loaded, NULL);
	fflush(stdout);
	_Exit(status);
}

// Every one of these libraries returns 0 for success.
static void must(int status, const char *call)
{
	if (status) {
		printf("wrong\t%s returned %d\n", call, status);
		finish(1);
	}
}
#define MUST(call) must((int)(call), #call)

template <typename T> static T *upload(std::initializer_list<T> values)
{
	T *memory = NULL;
	MUST(cudaMalloc((void **)&memory, values.size() * sizeof(T)));
	MUST(cudaMemcpy(memory, values.begin(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
	return memory;
}

template <typename T> static void expect(const T *memory, std::initializer_list<T> values)
{
	MUST(cudaDeviceSynchronize());
	for (T wanted : values) {
		T got;
		MUST(cudaMemcpy(&got, memory++, sizeof(T), cudaMemcpyDeviceToHost));
		if (!(std::fabs((double)got - (double)wanted) < 1e-4)) {
			printf("wrong\tit computed %g, not %g\n", (double)got, (double)wanted);
			finish(1);
		}
	}
}

#if defined(WITH_cublas)
#include <cublas_v2.h>
static void call(int)
{
	const float one = 1, zero = 0;
	float *a = upload<float>({ 1, 3, 2, 4 }), *c = upload<float>({ 0, 0, 0, 0 });
	cublasHandle_t handle;
	MUST(cublasCreate(&handle));
	MUST(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 2));
	expect<float>(c, { 7, 15, 10, 22 });
}

#elif defined(WITH_cufft)
#include <cufft.h>
static void call(int)
{
	float *data = upload<float>({ 1, 0, 2, 0, 3, 0, 4, 0 });
	cufftHandle plan;
	MUST(cufftPlan1d(&plan, 4, CUFFT_C2C, 1));
	MUST(cufftExecC2C(plan, (cufftComplex *)data, (cufftComplex *)data, CUFFT_FORWARD));
	expect<float>(data, { 10, 0, -2, 2, -2, 0, -2, -2 });
}

#elif defined(WITH_curand)
#include <curand.h>
static void call(int)
{
	// Sobol's first dimension is 0, 1/2, 3/4, 1/4 by definition.
	float *data = upload<float>({ 9, 9, 9, 9 });
	curandGenerator_t generator;
	MUST(curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32));
	MUST(curandGenerateUniform(generator, data, 4));
	expect<float>(data, { 0, 0.5f, 0.75f, 0.25f });
}

#elif defined(WITH_cusparse)
#include <cusparse.h>
static void call(int)
{
	int *rows = upload<int>({ 0, 0, 2, 2, 2 }), *starts = upload<int>({ 9, 9, 9, 9 });
	cusparseHandle_t handle;
	MUST(cusparseCreate(&handle));
	MUST(cusparseXcoo2csr(handle, rows, 5, 3, starts, CUSPARSE_INDEX_BASE_ZERO));
	expect<int>(starts, { 0, 2, 2, 5 });
}

#elif defined(WITH_cusolver)
#include <cusolverDn.h>
static void call(int)
{
	float *a = upload<float>({ 4, 2, 2, 10 }), *work = NULL;
	int size = 0, *info = upload<int>({ 9 });
	cusolverDnHandle_t handle;
	MUST(cusolverDnCreate(&handle));
	MUST(cusolverDnSpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, 2, a, 2, &size));
	MUST(cudaMalloc((void **)&work, (size + 1) * sizeof(float)));
	MUST(cusolverDnSpotrf(handle, CUBLAS_FILL_MODE_LOWER, 2, a, 2, work, size, info));
	expect<int>(info, { 0 });
	expect<float>(a, { 2, 1 });
	expect<float>(a + 3, { 3 });
}

#elif defined(WITH_nvrtc)
#include <cuda.h>
#include <nvrtc.h>
#include <vector>
// Looked up at run time, so that the program also starts without a driver.
#define DRIVER(name) ((decltype(&name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))
static void call(int sm)
{
	const char *source =
	        "extern \"C\" __global__ void square(int *x) { x[threadIdx.x] *= x[threadIdx.x]; }";
	int *data = upload<int>({ 2, 3, 4 });
	char option[64];
	nvrtcProgram program;
	size_t size = 0;
	MUST(nvrtcCreateProgram(&program, source, "square.cu", 0, NULL, NULL));
	const char *options[] = { option };
#if CUDART_VERSION >= 11010
	snprintf(option, sizeof(option), "--gpu-architecture=sm_%d", sm);
	MUST(nvrtcCompileProgram(program, 1, options));
	MUST(nvrtcGetCUBINSize(program, &size));
	std::vector<char> image(size);
	MUST(nvrtcGetCUBIN(program, image.data()));
#else
	snprintf(option, sizeof(option), "--gpu-architecture=compute_%d", sm);
	MUST(nvrtcCompileProgram(program, 1, options));
	MUST(nvrtcGetPTXSize(program, &size));
	std::vector<char> image(size);
	MUST(nvrtcGetPTX(program, image.data()));
#endif
	CUmodule module;
	CUfunction square;
	void *arguments[] = { &data };
	MUST(DRIVER(cuModuleLoadData)(&module, image.data()));
	MUST(DRIVER(cuModuleGetFunction)(&square, module, "square"));
	MUST(DRIVER(cuLaunchKernel)(square, 1, 1, 1, 3, 1, 1, 0, NULL, arguments, NULL));
	expect<int>(data, { 4, 9, 16 });
}

#elif defined(WITH_cudnn)
#include <cudnn.h>
static void call(int)
{
	const float one = 1, zero = 0;
	float *data = upload<float>({ -2, 3, -1, 5 });
	cudnnHandle_t handle;
	cudnnTensorDescriptor_t shape;
	cudnnActivationDescriptor_t relu;
	MUST(cudnnCreate(&handle));
	MUST(cudnnCreateTensorDescriptor(&shape));
	MUST(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 2, 2));
	MUST(cudnnCreateActivationDescriptor(&relu));
	MUST(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0));
	MUST(cudnnActivationForward(handle, relu, &one, shape, data, &zero, shape, data));
	expect<float>(data, { 0, 3, 0, 5 });
}

#elif defined(WITH_nccl)
#include <nccl.h>
static void call(int)
{
	float *in = upload<float>({ 1, 2, 3 }), *out = upload<float>({ 0, 0, 0 });
	const int gpu = 0;
	ncclComm_t ring;
	MUST(ncclCommInitAll(&ring, 1, &gpu));
	MUST(ncclAllReduce(in, out, 3, ncclFloat, ncclSum, ring, 0));
	expect<float>(out, { 1, 2, 3 });
}
#endif

int main(int argc, char **argv)
{
	int sm = argc > 1 ? atoi(argv[1]) : 0;
	if (sm) {
		call(sm);
		printf("right\t\n");
	}
	finish(0);
}
