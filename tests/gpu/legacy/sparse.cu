/* Multiplies and transposes the matrix [1 0 2; 0 3 4] with the functions of CUDA 10's cuSPARSE. */
#include <assert.h>
#include <cusparse_v2.h>
#include <initializer_list>
#include <stdio.h>

template <class T> static T *shared(std::initializer_list<T> numbers)
{
	T *array = NULL, *at;
	assert(!cudaMallocManaged(&array, numbers.size() * sizeof(T)));
	at = array;
	for (T number : numbers)
		*at++ = number;
	return array;
}

template <class T> static void show(cusparseStatus_t status, const T *array, int count)
{
	assert(!status && !cudaDeviceSynchronize());
	for (int i = 0; i < count; i++)
		printf("%g%s", (double)array[i], i + 1 < count ? " " : ";");
}

int main()
{
	const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
	const cusparseOperation_t turned = CUSPARSE_OPERATION_TRANSPOSE;
	cusparseHandle_t h;
	cusparseMatDescr_t d;
	assert(!cusparseCreate(&h) && !cusparseCreateMatDescr(&d));
	int *starts = shared({ 0, 2, 4 }), *columns = shared({ 0, 2, 1, 2 });
	double *a = shared({ 1., 2., 3., 4. }), *x = shared({ 1., 2., 3., 4., 5., 6. });
	double *y = shared({ 1., 1., 1., 1., 1., 1. }), one = 1, two = 2, zero = 0;
	show(cusparseDcsrmv(h, plain, 2, 3, 4, &two, d, a, starts, columns, x, &one, y), y, 2);
	show(cusparseDcsrmv(h, turned, 2, 3, 4, &one, d, a, starts, columns, x, &zero, y), y, 3);
	show(cusparseDcsrmm(h, plain, 2, 2, 3, 4, &one, d, a, starts, columns, x, 3, &zero, y, 2),
	     y, 4);
	show(cusparseDcsrmm(h, turned, 2, 2, 3, 4, &one, d, a, starts, columns, x, 2, &zero, y, 3),
	     y, 6);
	show(cusparseDcsrmm2(h, plain, turned, 2, 2, 3, 4, &one, d, a, starts, columns, x, 2, &zero,
	                     y, 2),
	     y, 4);

	float *values = shared({ 1.f, 2.f, 3.f, 4.f }), *moved = shared({ 0.f, 0.f, 0.f, 0.f });
	int *rows = shared({ 9, 9, 9, 9 }), *column_starts = shared({ 9, 9, 9, 9 });
	cusparseStatus_t status =
	        cusparseScsr2csc(h, 2, 3, 4, values, starts, columns, moved, rows, column_starts,
	                         CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO);
	show(status, moved, 4);
	show(status, rows, 4);
	show(status, column_starts, 4);

	cusparseSetMatIndexBase(d, CUSPARSE_INDEX_BASE_ONE);
	starts = shared({ 1, 3, 5 }), columns = shared({ 1, 3, 2, 3 });
	show(cusparseDcsrmv(h, plain, 2, 3, 4, &one, d, a, starts, columns, x, &zero, y), y, 2);
	cusparseSetMatType(d, CUSPARSE_MATRIX_TYPE_SYMMETRIC);
	assert(cusparseDcsrmv(h, plain, 2, 3, 4, &one, d, a, starts, columns, x, &zero, y));
}
