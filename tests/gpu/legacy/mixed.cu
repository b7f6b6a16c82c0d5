/* Calls fmin and fmax with an int in a kernel, and prints the results. */
#include <math.h>
#include <stdio.h>

static __managed__ float values[] = { 7, -7, 0.25f };

static __global__ void clamp()
{
	values[threadIdx.x] = fmax(fmin(values[threadIdx.x], 1), -1);
}

int main()
{
	clamp<<<1, 3>>>();
	if (cudaDeviceSynchronize() != cudaSuccess)
		return 1;
	printf("%g %g %g\n", values[0], values[1], values[2]);
}
