/* For 'legacy_code': lets old code keep its own versions of functions that CUDA has gained since,
 * such as atomicAdd for doubles. Each name becomes that of a template that calls CUDA's function.
 * The code's own version is then an overload of the template, and C++ prefers it. */
#if defined(__CUDACC__) && __cplusplus >= 201103L
#define CUDAENV_FORWARD(name)                                                                      \
	template <class... Arguments>                                                              \
	static __device__ __forceinline__ auto cudaenv_##name(Arguments... arguments)              \
	        ->decltype(name(arguments...))                                                     \
	{                                                                                          \
		return name(arguments...);                                                         \
	}

CUDAENV_FORWARD(atomicAdd)
CUDAENV_FORWARD(atomicMax)
CUDAENV_FORWARD(atomicMin)
CUDAENV_FORWARD(__shfl)
CUDAENV_FORWARD(__shfl_down)
CUDAENV_FORWARD(__shfl_up)
CUDAENV_FORWARD(__shfl_xor)
#undef CUDAENV_FORWARD

/* Early releases had this name beside __syncthreads. */
static __device__ __forceinline__ void syncthreads()
{
	__syncthreads();
}

#define atomicAdd cudaenv_atomicAdd
#define atomicMax cudaenv_atomicMax
#define atomicMin cudaenv_atomicMin
#define __shfl cudaenv___shfl
#define __shfl_down cudaenv___shfl_down
#define __shfl_up cudaenv___shfl_up
#define __shfl_xor cudaenv___shfl_xor
#endif
