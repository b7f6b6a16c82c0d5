/* For 'legacy_code': stands for a header that CUDA 7 removed. nvcc now declares its functions in
 * every file, so nothing is needed here. */
