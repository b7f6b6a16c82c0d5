/* images.h - the GPU code that a call of nvcc asks for. */
#pragma once

#include "machine/gpu_code.h"
#include "nvcc/call.h"

/* One piece of a fat binary. */
struct image {
	struct gpu_code from; /* the virtual target, which the source sees as __CUDA_ARCH__ */
	struct gpu_code code;
	/* The -gencode or -arch that asks for it. Borrowed; NULL for one that no option names. */
	const struct nvcc_option *option;
};

struct images {
	struct image *items;
	size_t count;
};
#define auto_images CLEANUP(images_release) struct images
void images_release(struct images *images);

/* What a call says of its targets besides those that it spells out. */
enum shorthand {
	SHORTHAND_NONE,
	SHORTHAND_DEFAULT, /* it has no flag at all */
	SHORTHAND_NATIVE,
	SHORTHAND_ALL,
	SHORTHAND_ALL_MAJOR,
};

/* False if a flag is one that nvcc would refuse for its form. */
bool images_of_call(struct images *images, enum shorthand *shorthand, const struct nvcc_call *call);

/* Adds the images of -arch=TARGET. */
void images_add_arch(struct images *images, struct gpu_code target,
                     const struct nvcc_option *option);
void images_add(struct images *images, int virtual_sm, enum code_kind kind, int sm);
bool images_have(const struct images *images, const struct image *image);

/* The image that this GPU would run, or NULL. `ptx_runs` is whether its driver compiles our PTX. */
const struct image *images_for_gpu(const struct images *images, int sm, bool ptx_runs);
/* Whether that GPU would run this image, or the PTX or a variant that goes with the one it runs. */
bool image_is_used_by(const struct images *images, const struct image *image, int sm,
                      bool ptx_runs);
/* Such as "sm_52, sm_60 and compute_60". */
char *images_names(const struct images *images);

/* As words such as "compute_60:sm_89", and back. Words that are no images are passed over. */
char *images_text(const struct images *images);
void images_parse(struct images *images, const char *text);
