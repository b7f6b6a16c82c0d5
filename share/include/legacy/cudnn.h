/* The installed cudnn.h, and the three functions for choosing a convolution's algorithm that
 * cuDNN 8 removed. Each takes the first of its successor's ranked algorithms that fits in memory.
 */
#pragma GCC system_header
#include_next <cudnn.h>

#if CUDNN_MAJOR >= 8 && !defined(CUDAENV_CUDNN_H)
#define CUDAENV_CUDNN_H

/* cuDNN spells a direction in three ways, such as BackwardData, BwdData and BWD_DATA. The last
 * three arguments are the types of the descriptors, apart from the convolution's. */
#define CUDAENV_CHOOSER(Direction, Short, UPPER, First, Second, Result)                            \
	typedef enum {                                                                             \
		CUDNN_CONVOLUTION_##UPPER##_NO_WORKSPACE,                                          \
		CUDNN_CONVOLUTION_##UPPER##_PREFER_FASTEST,                                        \
		CUDNN_CONVOLUTION_##UPPER##_SPECIFY_WORKSPACE_LIMIT                                \
	} cudnnConvolution##Short##Preference_t;                                                   \
                                                                                                   \
	static inline cudnnStatus_t cudnnGetConvolution##Direction##Algorithm(                     \
	        cudnnHandle_t handle, First first, Second second,                                  \
	        cudnnConvolutionDescriptor_t convolution, Result result,                           \
	        cudnnConvolution##Short##Preference_t preference, size_t limit,                    \
	        cudnnConvolution##Short##Algo_t *algorithm)                                        \
	{                                                                                          \
		cudnnConvolution##Short##AlgoPerf_t                                                \
		        ranked[CUDNN_CONVOLUTION_##UPPER##_ALGO_COUNT];                            \
		int count = 0, i;                                                                  \
		cudnnStatus_t status = cudnnGetConvolution##Direction##Algorithm_v7(               \
		        handle, first, second, convolution, result,                                \
		        CUDNN_CONVOLUTION_##UPPER##_ALGO_COUNT, &count, ranked);                   \
		if (status)                                                                        \
			return status;                                                             \
		if (preference == CUDNN_CONVOLUTION_##UPPER##_NO_WORKSPACE)                        \
			limit = 0;                                                                 \
		if (preference == CUDNN_CONVOLUTION_##UPPER##_PREFER_FASTEST)                      \
			limit = (size_t)-1;                                                        \
		for (i = 0; i < count; i++) {                                                      \
			size_t size = 0;                                                           \
			if (ranked[i].status)                                                      \
				continue;                                                          \
			status = cudnnGetConvolution##Direction##WorkspaceSize(                    \
			        handle, first, second, convolution, result, ranked[i].algo,        \
			        &size);                                                            \
			if (!status && size <= limit) {                                            \
				*algorithm = ranked[i].algo;                                       \
				return CUDNN_STATUS_SUCCESS;                                       \
			}                                                                          \
		}                                                                                  \
		return CUDNN_STATUS_NOT_SUPPORTED;                                                 \
	}

CUDAENV_CHOOSER(Forward, Fwd, FWD, cudnnTensorDescriptor_t, cudnnFilterDescriptor_t,
                cudnnTensorDescriptor_t)
CUDAENV_CHOOSER(BackwardData, BwdData, BWD_DATA, cudnnFilterDescriptor_t, cudnnTensorDescriptor_t,
                cudnnTensorDescriptor_t)
CUDAENV_CHOOSER(BackwardFilter, BwdFilter, BWD_FILTER, cudnnTensorDescriptor_t,
                cudnnTensorDescriptor_t, cudnnFilterDescriptor_t)
#undef CUDAENV_CHOOSER

#endif
