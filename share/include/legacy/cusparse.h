/* The toolkit's cusparse.h, and four families of functions that CUDA 11 removed: csrmv, csrmm,
 * csrmm2 and csr2csc. Each calls its successor, with a buffer that it allocates for that call. */
#pragma GCC system_header
#include_next <cusparse.h>

#if CUSPARSE_VERSION >= 11400 && !defined(CUDAENV_CUSPARSE_H)
#define CUDAENV_CUSPARSE_H

#include <stdio.h>

static inline cusparseStatus_t cudaenv_sparse_buffer(void **buffer, size_t size)
{
	return cudaMalloc(buffer, size) ? CUSPARSE_STATUS_ALLOC_FAILED : CUSPARSE_STATUS_SUCCESS;
}

static inline cusparseStatus_t cudaenv_csr(cusparseSpMatDescr_t *matrix, cudaDataType type,
                                           int rows, int columns, int count,
                                           cusparseMatDescr_t properties, const void *values,
                                           const int *row_starts, const int *column_indices)
{
	/* Much code ignores the status, and would go on with wrong numbers. */
	if (cusparseGetMatType(properties) != CUSPARSE_MATRIX_TYPE_GENERAL) {
		fputs("cudaenv: legacy_code has csrmv and csrmm only for general matrices\n",
		      stderr);
		return CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED;
	}
	return cusparseCreateCsr(matrix, rows, columns, count, (void *)row_starts,
	                         (void *)column_indices, (void *)values, CUSPARSE_INDEX_32I,
	                         CUSPARSE_INDEX_32I, cusparseGetMatIndexBase(properties), type);
}

/* y = alpha op(A) x + beta y, where A has m rows and n columns. */
static inline cusparseStatus_t
cudaenv_csrmv(cudaDataType type, cusparseHandle_t handle, cusparseOperation_t op, int m, int n,
              int count, const void *alpha, cusparseMatDescr_t properties, const void *values,
              const int *row_starts, const int *columns, const void *x, const void *beta, void *y)
{
	int is_plain = op == CUSPARSE_OPERATION_NON_TRANSPOSE;
	cusparseSpMatDescr_t a = NULL;
	cusparseDnVecDescr_t in = NULL, out = NULL;
	void *buffer = NULL;
	size_t size = 0;
	cusparseStatus_t status =
	        cudaenv_csr(&a, type, m, n, count, properties, values, row_starts, columns);
	if (!status)
		status = cusparseCreateDnVec(&in, is_plain ? n : m, (void *)x, type);
	if (!status)
		status = cusparseCreateDnVec(&out, is_plain ? m : n, y, type);
	if (!status)
		status = cusparseSpMV_bufferSize(handle, op, alpha, a, in, beta, out, type,
		                                 CUSPARSE_SPMV_ALG_DEFAULT, &size);
	if (!status)
		status = cudaenv_sparse_buffer(&buffer, size);
	if (!status)
		status = cusparseSpMV(handle, op, alpha, a, in, beta, out, type,
		                      CUSPARSE_SPMV_ALG_DEFAULT, buffer);
	cudaFree(buffer);
	if (out)
		cusparseDestroyDnVec(out);
	if (in)
		cusparseDestroyDnVec(in);
	if (a)
		cusparseDestroySpMat(a);
	return status;
}

/* C = alpha op(A) op(B) + beta C, where A has m rows and k columns, and C has n columns. */
static inline cusparseStatus_t
cudaenv_csrmm2(cudaDataType type, cusparseHandle_t handle, cusparseOperation_t op_a,
               cusparseOperation_t op_b, int m, int n, int k, int count, const void *alpha,
               cusparseMatDescr_t properties, const void *values, const int *row_starts,
               const int *columns, const void *b, int ldb, const void *beta, void *c, int ldc)
{
	int is_a_plain = op_a == CUSPARSE_OPERATION_NON_TRANSPOSE;
	int is_b_plain = op_b == CUSPARSE_OPERATION_NON_TRANSPOSE;
	int inner = is_a_plain ? k : m;
	cusparseSpMatDescr_t a = NULL;
	cusparseDnMatDescr_t in = NULL, out = NULL;
	void *buffer = NULL;
	size_t size = 0;
	cusparseStatus_t status =
	        cudaenv_csr(&a, type, m, k, count, properties, values, row_starts, columns);
	if (!status)
		status = cusparseCreateDnMat(&in, is_b_plain ? inner : n, is_b_plain ? n : inner,
		                             ldb, (void *)b, type, CUSPARSE_ORDER_COL);
	if (!status)
		status = cusparseCreateDnMat(&out, is_a_plain ? m : k, n, ldc, c, type,
		                             CUSPARSE_ORDER_COL);
	if (!status)
		status = cusparseSpMM_bufferSize(handle, op_a, op_b, alpha, a, in, beta, out, type,
		                                 CUSPARSE_SPMM_ALG_DEFAULT, &size);
	if (!status)
		status = cudaenv_sparse_buffer(&buffer, size);
	if (!status)
		status = cusparseSpMM(handle, op_a, op_b, alpha, a, in, beta, out, type,
		                      CUSPARSE_SPMM_ALG_DEFAULT, buffer);
	cudaFree(buffer);
	if (out)
		cusparseDestroyDnMat(out);
	if (in)
		cusparseDestroyDnMat(in);
	if (a)
		cusparseDestroySpMat(a);
	return status;
}

/* The successor takes the result's two arrays of indices in the other order. */
static inline cusparseStatus_t cudaenv_csr2csc(cudaDataType type, cusparseHandle_t handle, int m,
                                               int n, int count, const void *values,
                                               const int *row_starts, const int *columns,
                                               void *new_values, int *rows, int *column_starts,
                                               cusparseAction_t action, cusparseIndexBase_t base)
{
	void *buffer = NULL;
	size_t size = 0;
	cusparseStatus_t status = cusparseCsr2cscEx2_bufferSize(
	        handle, m, n, count, values, row_starts, columns, new_values, column_starts, rows,
	        type, action, base, CUSPARSE_CSR2CSC_ALG1, &size);
	if (!status)
		status = cudaenv_sparse_buffer(&buffer, size);
	if (!status)
		status = cusparseCsr2cscEx2(handle, m, n, count, values, row_starts, columns,
		                            new_values, column_starts, rows, type, action, base,
		                            CUSPARSE_CSR2CSC_ALG1, buffer);
	cudaFree(buffer);
	return status;
}

#define cudaenv_csrmm(type, handle, op, ...)                                                       \
	cudaenv_csrmm2(type, handle, op, CUSPARSE_OPERATION_NON_TRANSPOSE, __VA_ARGS__)

#define cusparseScsrmv(...) cudaenv_csrmv(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsrmv(...) cudaenv_csrmv(CUDA_R_64F, __VA_ARGS__)
#define cusparseCcsrmv(...) cudaenv_csrmv(CUDA_C_32F, __VA_ARGS__)
#define cusparseZcsrmv(...) cudaenv_csrmv(CUDA_C_64F, __VA_ARGS__)
#define cusparseScsrmm(...) cudaenv_csrmm(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsrmm(...) cudaenv_csrmm(CUDA_R_64F, __VA_ARGS__)
#define cusparseCcsrmm(...) cudaenv_csrmm(CUDA_C_32F, __VA_ARGS__)
#define cusparseZcsrmm(...) cudaenv_csrmm(CUDA_C_64F, __VA_ARGS__)
#define cusparseScsrmm2(...) cudaenv_csrmm2(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsrmm2(...) cudaenv_csrmm2(CUDA_R_64F, __VA_ARGS__)
#define cusparseCcsrmm2(...) cudaenv_csrmm2(CUDA_C_32F, __VA_ARGS__)
#define cusparseZcsrmm2(...) cudaenv_csrmm2(CUDA_C_64F, __VA_ARGS__)
#define cusparseScsr2csc(...) cudaenv_csr2csc(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsr2csc(...) cudaenv_csr2csc(CUDA_R_64F, __VA_ARGS__)
#define cusparseCcsr2csc(...) cudaenv_csr2csc(CUDA_C_32F, __VA_ARGS__)
#define cusparseZcsr2csc(...) cudaenv_csr2csc(CUDA_C_64F, __VA_ARGS__)

#endif
