/* CUDA 7 removed this header. nvcc now declares its functions in every file. */
