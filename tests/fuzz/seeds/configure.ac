AC_CHECK_LIB([cufft], [f])
if test -n "$a"; then
NVCC="/opt/cuda/bin/nvcc -arch=sm_35"
fi
case $x in
esac
TORCH_CUDA_ARCH_LIST="7.0 8.6+PTX"
