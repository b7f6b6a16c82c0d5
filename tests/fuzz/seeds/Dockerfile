ARG V=12.4.1
FROM nvidia/cuda:${V:-11.8}-cudnn8-devel AS a
RUN apt install cuda-toolkit-12-4 \
 $V
