#include "nvcc/images.h"

void images_release(struct images *images)
{
	free(images->items);
	*images = (struct images){ 0 };
}

void images_add(struct images *images, int virtual_sm, enum code_kind kind, int sm)
{
	struct image image = { { CODE_PTX, virtual_sm, 0 }, { kind, sm, 0 }, NULL };
	if (!images_have(images, &image))
		*array_push(images) = image;
}

bool images_have(const struct images *images, const struct image *image)
{
	array_each (other, images)
		if (gpu_code_equal(other->from, image->from) &&
		    gpu_code_equal(other->code, image->code))
			return true;
	return false;
}

void images_add_arch(struct images *images, struct gpu_code target,
                     const struct nvcc_option *option)
{
	struct gpu_code from = { CODE_PTX, target.sm, target.suffix };
	struct gpu_code plain = { CODE_PTX, target.sm, 0 };
	*array_push(images) = (struct image){ from, target, option };
	if (target.kind == CODE_MACHINE)
		*array_push(images) = (struct image){ from, from, option };
	if (target.suffix && target.kind != CODE_LTO)
		*array_push(images) = (struct image){ plain, plain, option };
}

static bool add_codes(struct images *images, struct gpu_code from, const struct strlist *names,
                      const struct nvcc_option *option)
{
	strlist_each (name, names) {
		struct gpu_code code;
		if (!gpu_code_parse(name, &code))
			return false;
		*array_push(images) = (struct image){ from, code, option };
	}
	return from.kind == CODE_PTX && names->count;
}

/* Such as arch=compute_80,code=[sm_80,compute_80], in either order, and with quotes for brackets.
 */
static bool add_gencode(struct images *images, const struct nvcc_option *option)
{
	auto_strlist words = { 0 };
	auto_strlist virtuals = { 0 };
	auto_strlist codes = { 0 };
	struct strlist *list = NULL;
	strlist_words(&words, option->value, ",[]\" ");
	strlist_each (word, &words) {
		const char *name = word;
		if (str_after(word, "arch=") || str_after(word, "code=")) {
			list = str_after(word, "arch=") ? &virtuals : &codes;
			name = strchr(word, '=') + 1;
		}
		if (!list)
			return false;
		if (*name)
			strlist_add(list, name);
	}
	struct gpu_code from;
	return virtuals.count == 1 && gpu_code_parse(virtuals.items[0], &from) &&
	       add_codes(images, from, &codes, option);
}

static enum shorthand shorthand_named(const char *name)
{
	if (str_eq(name, "native"))
		return SHORTHAND_NATIVE;
	if (str_eq(name, "all"))
		return SHORTHAND_ALL;
	return str_eq(name, "all-major") ? SHORTHAND_ALL_MAJOR : SHORTHAND_NONE;
}

bool images_of_call(struct images *images, enum shorthand *shorthand, const struct nvcc_call *call)
{
	const struct nvcc_option *arch = nvcc_call_last(call, OPTION_ARCH);
	auto_strlist codes = { 0 };
	array_each (option, &call->options) {
		if (option->kind == OPTION_GENCODE && !add_gencode(images, option))
			return false;
		if (option->kind == OPTION_CODE)
			strlist_words(&codes, option->value, ",");
	}
	if (!arch) {
		*shorthand = images->count ? SHORTHAND_NONE : SHORTHAND_DEFAULT;
		return !codes.count;
	}
	*shorthand = shorthand_named(arch->value);
	if (*shorthand)
		return !codes.count;
	struct gpu_code target;
	if (!gpu_code_parse(arch->value, &target))
		return false;
	if (codes.count)
		return add_codes(images, target, &codes, arch);
	images_add_arch(images, target, arch);
	return true;
}

const struct image *images_for_gpu(const struct images *images, int sm, bool ptx_runs)
{
	const struct image *best = NULL;
	array_each (image, images)
		if (gpu_code_runs_on(image->code, sm) &&
		    (ptx_runs || image->code.kind != CODE_PTX) &&
		    (!best || gpu_code_preferred(image->code, best->code)))
			best = image;
	return best;
}

bool image_is_used_by(const struct images *images, const struct image *image, int sm, bool ptx_runs)
{
	const struct image *used = images_for_gpu(images, sm, ptx_runs);
	if (!used || !gpu_code_runs_on(image->code, sm))
		return false;
	return image->code.sm == used->code.sm ||
	       (image->code.kind != CODE_MACHINE && gpu_code_equal(image->from, used->from));
}

char *images_names(const struct images *images)
{
	auto_strlist names = { 0 };
	array_each (image, images) {
		auto_free char *name = gpu_code_name(image->code);
		strlist_add_once(&names, name);
	}
	return strlist_in_prose(&names);
}

char *images_text(const struct images *images)
{
	auto_strlist words = { 0 };
	array_each (image, images) {
		auto_free char *from = gpu_code_name(image->from);
		auto_free char *code = gpu_code_name(image->code);
		strlist_addf(&words, "%s:%s", from, code);
	}
	return strlist_join(&words, " ");
}

void images_parse(struct images *images, const char *text)
{
	auto_strlist names = { 0 };
	strlist_words(&names, text, " :");
	for (size_t i = 0; i + 1 < names.count; i += 2) {
		struct image image = { 0 };
		if (gpu_code_parse(names.items[i], &image.from) &&
		    gpu_code_parse(names.items[i + 1], &image.code))
			*array_push(images) = image;
	}
}
