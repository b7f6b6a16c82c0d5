#include "nvcc/retarget.h"

#include "select/targets.h"

/* One call's way through the rules. */
struct mending {
	const struct policy *policy;
	struct images named; /* what the call asked for */
	struct images now;
	struct target_changes *changes;
};

static void mending_release(struct mending *mending)
{
	images_release(&mending->named);
	images_release(&mending->now);
}

void target_changes_release(struct target_changes *changes)
{
	sm_list_release(&changes->gained);
	sm_list_release(&changes->lacking);
	*changes = (struct target_changes){ 0 };
}

void expand_shorthand(struct images *images, enum shorthand shorthand,
                      const struct nvcc_option *arch, const struct policy *policy)
{
	if (shorthand == SHORTHAND_DEFAULT)
		images_add_arch(images,
		                (struct gpu_code){ CODE_MACHINE, policy_default_target(policy), 0 },
		                NULL);
	if (shorthand != SHORTHAND_ALL && shorthand != SHORTHAND_ALL_MAJOR)
		return;
	struct gpu_code newest_major = { CODE_PTX, 0, 0 };
	array_each (sm, &policy->targets) {
		bool is_major = *sm % 10 == 0 || sm == policy->targets.items;
		if (is_major)
			newest_major.sm = *sm;
		if (is_major || shorthand == SHORTHAND_ALL)
			*array_push(images) = (struct image){ { CODE_PTX, *sm, 0 },
				                              { CODE_MACHINE, *sm, 0 },
				                              arch };
	}
	*array_push(images) = (struct image){ newest_major, newest_major, arch };
}

/* The toolkit's newest target that is no newer than sm; 0 if it has none. */
static int target_up_to(const struct policy *policy, int sm)
{
	int best = 0;
	array_each (target, &policy->targets)
		if (*target <= sm)
			best = *target;
	return best;
}

static int nearest_target(const struct policy *policy, int sm)
{
	return target_up_to(policy, sm) ? target_up_to(policy, sm) : policy->targets.items[0];
}

static bool can_build(const struct policy *policy, const struct image *image)
{
	return policy_toolkit_has(policy, image->from) && policy_toolkit_has(policy, image->code);
}

static bool is_served(const struct mending *mending, int gpu)
{
	return images_for_gpu(&mending->now, gpu, mending->policy->ptx_runs) != NULL;
}

static void note_rise(struct mending *mending, int from, int to)
{
	if (from <= LAST_LOCKSTEP_TARGET && to > LAST_LOCKSTEP_TARGET)
		mending->changes->raised_from = from;
}

/* Machine code for the GPU; or, from a toolkit that is older than the GPU, PTX. */
static void add_for_gpu(struct mending *mending, int virtual_sm, int gpu)
{
	if (sm_list_has(&mending->policy->targets, gpu))
		images_add(&mending->now, virtual_sm, CODE_MACHINE, gpu);
	else
		images_add(&mending->now, virtual_sm, CODE_PTX, virtual_sm);
	sm_list_add(&mending->changes->gained, gpu);
}

static void take_arch(struct mending *mending)
{
	const struct policy *policy = mending->policy;
	strlist_each (arch, &policy->arch) {
		auto_free char *name = xasprintf("sm_%.*s", (int)strcspn(arch, "+"), arch);
		struct gpu_code code;
		if (!gpu_code_parse(name, &code))
			continue;
		struct gpu_code from = { CODE_PTX, code.sm, code.suffix };
		if (!policy_toolkit_has(policy, code)) {
			if (target_up_to(policy, code.sm))
				add_for_gpu(mending, target_up_to(policy, code.sm), code.sm);
			continue;
		}
		*array_push(&mending->now) = (struct image){ from, code, NULL };
		if (str_ends(arch, "+PTX"))
			*array_push(&mending->now) = (struct image){ from, from, NULL };
		sm_list_add(&mending->changes->gained, code.sm);
	}
}

/* nvcc's `native` fails for a GPU that it does not know. */
static void replace_native(struct mending *mending)
{
	const struct policy *policy = mending->policy;
	bool knows_all = true;
	array_each (gpu, &policy->gpus)
		knows_all = knows_all && sm_list_has(&policy->targets, *gpu);
	array_each (gpu, &policy->gpus)
		if (!knows_all && target_up_to(policy, *gpu))
			add_for_gpu(mending, target_up_to(policy, *gpu), *gpu);
}

/* The highest plain virtual target among the images that the toolkit cannot build, up to `limit`; 0
 * if there is none. Code with an `a` or an `f` is for its own GPUs, and nothing stands in for it.
 */
static int highest_lost(const struct mending *mending, int limit)
{
	int highest = 0;
	array_each (image, &mending->named)
		if (!can_build(mending->policy, image) && !image->from.suffix &&
		    image->from.sm <= limit && image->from.sm > highest)
			highest = image->from.sm;
	return highest;
}

static bool named_kind(const struct mending *mending, enum code_kind kind)
{
	array_each (image, &mending->named)
		if (image->code.kind == kind)
			return true;
	return false;
}

/* In place of a call's every target: the nearest, in the kinds of code that it had. */
static void add_nearest(struct mending *mending)
{
	const struct policy *policy = mending->policy;
	int lost = highest_lost(mending, INT32_MAX);
	if (!lost)
		return;
	int nearest = nearest_target(policy, lost);
	/* The virtual target changes anyway, so it may as well be one that the GPUs can run. */
	if (nearest != lost && policy->gpus.count && nearest > policy->gpus.items[0])
		nearest = nearest_target(policy, policy->gpus.items[0]);
	note_rise(mending, lost, nearest);
	for (enum code_kind kind = CODE_MACHINE; kind <= CODE_LTO; kind++)
		if (named_kind(mending, kind))
			images_add(&mending->now, nearest, kind, nearest);
}

static void leave_out_lacking(struct mending *mending)
{
	array_each (image, &mending->named) {
		if (can_build(mending->policy, image))
			*array_push(&mending->now) = *image;
		else
			sm_list_add(&mending->changes->lacking,
			            policy_toolkit_has(mending->policy, image->from)
			                    ? image->code.sm
			                    : image->from.sm);
	}
	if (!mending->now.count)
		add_nearest(mending);
}

/* The call's own highest virtual target that the GPU can run; else the nearest to one that the
 * toolkit has dropped; else 0. A target that is newer than the GPU is never lowered: its source may
 * be meant for newer GPUs alone. */
static int virtual_target_for(struct mending *mending, int gpu)
{
	const struct images *lists[] = { &mending->named, &mending->now };
	int best = 0;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		array_each (image, lists[i])
			if (!image->from.suffix && image->from.sm <= gpu && image->from.sm > best &&
			    policy_toolkit_has(mending->policy, image->from))
				best = image->from.sm;
	int lost = best ? 0 : highest_lost(mending, gpu);
	if (!lost || nearest_target(mending->policy, lost) > gpu)
		return best;
	note_rise(mending, lost, nearest_target(mending->policy, lost));
	return nearest_target(mending->policy, lost);
}

static void serve_each_gpu(struct mending *mending)
{
	array_each (gpu, &mending->policy->gpus) {
		int virtual_sm = is_served(mending, *gpu) ? 0 : virtual_target_for(mending, *gpu);
		if (virtual_sm)
			add_for_gpu(mending, virtual_sm, *gpu);
	}
}

/* A file that has nothing for any wanted GPU stays as it is, since nvcc needs some target. */
static void leave_out_unused(struct mending *mending)
{
	const struct policy *policy = mending->policy;
	struct images kept = { 0 };
	array_each (image, &mending->now) {
		bool is_used = false;
		array_each (gpu, &policy->gpus)
			is_used = is_used ||
			          image_is_used_by(&mending->now, image, *gpu, policy->ptx_runs);
		if (is_used)
			*array_push(&kept) = *image;
	}
	if (!kept.count)
		return;
	mending->changes->narrowed = kept.count < mending->now.count;
	images_release(&mending->now);
	mending->now = kept;
}

static bool is_unchanged(const struct mending *mending)
{
	array_each (image, &mending->named)
		if (!images_have(&mending->now, image))
			return false;
	array_each (image, &mending->now)
		if (!images_have(&mending->named, image))
			return false;
	return true;
}

static void remove_option(struct nvcc_call *call, const struct nvcc_option *option)
{
	if (option->kind == OPTION_GENCODE) {
		call->options.items[option - call->options.items].removed = true;
		return;
	}
	nvcc_call_remove_all(call, OPTION_ARCH);
	nvcc_call_remove_all(call, OPTION_CODE);
}

/* An option that keeps all its images stays as it was spelt. The others are written anew. */
static void write_options(struct nvcc_call *call, const struct mending *mending)
{
	array_each (image, &mending->named)
		if (image->option && !images_have(&mending->now, image))
			remove_option(call, image->option);
	array_each (image, &mending->now) {
		auto_free char *from = gpu_code_name(image->from);
		auto_free char *code = gpu_code_name(image->code);
		if (!image->option || image->option->removed)
			strlist_addf(&call->added, "-gencode=arch=%s,code=%s", from, code);
	}
}

/* Before 12.9, nvcc refuses an -arch that it lacks even if a later one replaces it. */
static void remove_replaced_arch(struct nvcc_call *call, const struct policy *policy)
{
	const struct nvcc_option *last = nvcc_call_last(call, OPTION_ARCH);
	array_each (option, &call->options) {
		struct gpu_code code;
		if (option->kind == OPTION_ARCH && option != last &&
		    gpu_code_parse(option->value, &code) && !policy_toolkit_has(policy, code))
			option->removed = true;
	}
}

/* With -dlto, -arch cannot be written as -gencode. Its PTX serves later GPUs, so only a target that
 * the toolkit lacks is replaced. */
static void mend_lto_arch(struct nvcc_call *call, struct mending *mending)
{
	if (!mending->changes->lacking.count || !mending->now.count)
		return;
	nvcc_call_remove_all(call, OPTION_ARCH);
	nvcc_call_remove_all(call, OPTION_CODE);
	strlist_addf(&call->added, "-arch=sm_%d", mending->now.items[0].from.sm);
}

static void apply_rules(struct mending *mending, enum purpose purpose, enum shorthand shorthand)
{
	bool may_add = purpose == PURPOSE_BUILD;
	if (shorthand == SHORTHAND_DEFAULT && may_add)
		take_arch(mending);
	else if (shorthand == SHORTHAND_NATIVE && !mending->named.count)
		replace_native(mending);
	if (mending->now.count)
		return;
	leave_out_lacking(mending);
	if (may_add && shorthand != SHORTHAND_NATIVE)
		serve_each_gpu(mending);
	if (may_add && mending->policy->mode == RETARGET_ONLY)
		leave_out_unused(mending);
}

void retarget(struct nvcc_call *call, enum purpose purpose, const struct policy *policy,
              struct images *images, enum shorthand *shorthand, struct target_changes *changes)
{
	if (purpose == PURPOSE_QUESTION || call->phase == PHASE_ONE_TARGET ||
	    !policy->targets.count)
		return;
	CLEANUP(mending_release) struct mending mending = { .policy = policy, .changes = changes };
	array_each (image, images)
		*array_push(&mending.named) = *image;
	bool replaces_native = *shorthand == SHORTHAND_NATIVE && !images->count;
	bool is_lto_arch = call->has_lto && !nvcc_call_last(call, OPTION_GENCODE);
	expand_shorthand(&mending.named, *shorthand, nvcc_call_last(call, OPTION_ARCH), policy);
	remove_replaced_arch(call, policy);
	if (is_lto_arch)
		leave_out_lacking(&mending);
	else
		apply_rules(&mending, purpose, *shorthand);
	if (!mending.now.count || is_unchanged(&mending)) {
		target_changes_release(changes);
		return;
	}
	if (is_lto_arch)
		mend_lto_arch(call, &mending);
	else
		write_options(call, &mending);
	if (replaces_native)
		nvcc_call_remove_all(call, OPTION_ARCH);
	if (replaces_native || *shorthand != SHORTHAND_NATIVE)
		*shorthand = SHORTHAND_NONE;
	images_release(images);
	*images = mending.now;
	mending.now = (struct images){ 0 };
}
