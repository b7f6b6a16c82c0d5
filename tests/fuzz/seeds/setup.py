"""doc"""
from torch.utils.cpp_extension import CUDAExtension
if v >= 11:
    a = ["-gencode=arch=compute_90,code=sm_90"]
else:
    libraries=["cublas"]
setup(install_requires=["torch==2.1.2"])
