GPU ?= 1
SMS ?= 50 90a
ifeq ($(GPU),1)
FLAGS += -gencode arch=compute_61,code=sm_61 \
 -I/usr/local/cuda-12.1/include -lcublas_static
else ifdef CUDNN
L = -lcudnn
endif
all: a
	nvcc $(FLAGS) $(foreach s,$(SMS),-arch=sm_$s) # x
