/* Convolves 1 2 3 4 5 with 1 1, by an algorithm that it chooses as code for cuDNN 7 does. */
#include <cassert>
#include <cstdio>
#include <cuda_runtime_api.h>
#include <cudnn.h>

int main()
{
	cudnnHandle_t h;
	cudnnTensorDescriptor_t in, out;
	cudnnFilterDescriptor_t filter;
	cudnnConvolutionDescriptor_t how;
	assert(!cudnnCreate(&h) && !cudnnCreateTensorDescriptor(&in) &&
	       !cudnnCreateTensorDescriptor(&out));
	assert(!cudnnCreateFilterDescriptor(&filter) && !cudnnCreateConvolutionDescriptor(&how));
	cudnnSetTensor4dDescriptor(in, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 5);
	cudnnSetTensor4dDescriptor(out, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 4);
	cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, 1, 2);
	cudnnSetConvolution2dDescriptor(how, 0, 0, 1, 1, 1, 1, CUDNN_CONVOLUTION, CUDNN_DATA_FLOAT);

	cudnnConvolutionFwdAlgo_t forward;
	cudnnConvolutionBwdDataAlgo_t data;
	cudnnConvolutionBwdFilterAlgo_t weights;
	assert(!cudnnGetConvolutionForwardAlgorithm(
	        h, in, filter, how, out, CUDNN_CONVOLUTION_FWD_NO_WORKSPACE, 0, &forward));
	assert(!cudnnGetConvolutionBackwardDataAlgorithm(
	        h, filter, out, how, in, CUDNN_CONVOLUTION_BWD_DATA_PREFER_FASTEST, 0, &data));
	assert(!cudnnGetConvolutionBackwardFilterAlgorithm(
	        h, in, out, how, filter, CUDNN_CONVOLUTION_BWD_FILTER_SPECIFY_WORKSPACE_LIMIT,
	        1 << 20, &weights));

	float x[] = { 1, 2, 3, 4, 5 }, w[] = { 1, 1 }, y[4], one = 1, zero = 0;
	void *gpu_x, *gpu_w, *gpu_y;
	assert(!cudaMalloc(&gpu_x, sizeof(x)) && !cudaMalloc(&gpu_w, sizeof(w)) &&
	       !cudaMalloc(&gpu_y, sizeof(y)));
	cudaMemcpy(gpu_x, x, sizeof(x), cudaMemcpyHostToDevice);
	cudaMemcpy(gpu_w, w, sizeof(w), cudaMemcpyHostToDevice);
	assert(!cudnnConvolutionForward(h, &one, in, gpu_x, filter, gpu_w, how, forward, nullptr, 0,
	                                &zero, out, gpu_y));
	assert(!cudaMemcpy(y, gpu_y, sizeof(y), cudaMemcpyDeviceToHost));
	printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
}
