#include "choose/fit.h"

#include "choose/wants.h"
#include "machine/glibc.h"
#include "machine/host.h"
#include "machine/releases.h"

enum {
	OLDEST_GCC_ON_OFFER = 8 /* by conda-forge */
};

void known_releases(struct strlist *releases)
{
	array_each (row, releases_table())
		strlist_add(releases, row->name);
}

struct version first_release_for(int sm)
{
	auto_free char *range = releases_with_target(sm, false);
	return version_of(range);
}

/* The part of the machine that the constraints cover. It borrows all but its array of GPUs. */
static struct driver machine_within(const struct needs *needs, uint64_t constraints)
{
	struct driver part = { 0 };
	if (constraints & CONSTRAINT(CONSTRAINT_DRIVER)) {
		part.cuda = needs->driver.cuda;
		part.release = needs->driver.release;
	}
	for (size_t i = 0; i < needs->driver.gpus.count && CONSTRAINT_GPU + i < CONSTRAINT_LIMIT;
	     i++)
		if (constraints & CONSTRAINT(CONSTRAINT_GPU + i))
			*array_push(&part.gpus) = needs->driver.gpus.items[i];
	return part;
}

static bool runs_on_machine(const struct needs *needs, uint64_t constraints, struct version release)
{
	struct driver machine = machine_within(needs, constraints);
	auto_findings findings = { 0 };
	release_findings(release, NULL, &machine, &findings);
	/* A driver that shows a GPU can run it; one that is only described may predate it. */
	bool predates = false;
	array_each (gpu, &machine.gpus)
		predates =
		        predates || (needs->elsewhere &&
		                     release_outruns_driver(first_release_for(gpu->sm), &machine));
	free(machine.gpus.items);
	return !findings.count && !predates;
}

enum fit fit_framework(const struct needs *needs, uint64_t constraints, enum framework_kind kind,
                       struct version release, struct build *through)
{
	auto_builds builds = { 0 };
	enum fit best = FIT_NONE;
	framework_builds(&needs->frameworks.of[kind], &builds);
	array_each (build, &builds) {
		enum fit fit = spec_matches(&build->best, release)     ? FIT_BEST
		               : spec_matches(&build->usable, release) ? FIT_USABLE
		                                                       : FIT_NONE;
		/* PyTorch's own kernels must run too, whatever the toolkit can compile. */
		if (fit && fit >= best &&
		    (kind != FRAMEWORK_TORCH || runs_on_machine(needs, constraints, build->cuda))) {
			best = fit;
			*through = *build;
		}
	}
	return best;
}

const struct compiler *fit_compiler(const struct needs *needs, struct version release)
{
	struct compiler_limits limits = compiler_limits(NULL, release);
	array_each (compiler, &needs->compilers) {
		auto_free char *objection =
		        compiler_objection(&limits, compiler->clang, compiler->version);
		bool asked = !compiler->clang && (int)compiler->version.part[0] == needs->gcc;
		if (!objection && (asked || !needs->gcc))
			return compiler;
	}
	return NULL;
}

static bool compiler_is_obtainable(const struct needs *needs, struct version release)
{
	struct compiler_limits limits = compiler_limits(NULL, release);
	if (needs->gcc) {
		auto_free char *objection = compiler_objection(
		        &limits, false, (struct version){ { (unsigned)needs->gcc }, 1 });
		return !objection;
	}
	return needs->elsewhere || !limits.gcc || limits.gcc >= OLDEST_GCC_ON_OFFER ||
	       fit_compiler(needs, release);
}

static bool binds(const struct framework *framework)
{
	auto_builds builds = { 0 };
	if (framework_limits_cuda(framework))
		framework_builds(framework, &builds);
	return builds.count > 0;
}

const struct limit *fit_limit(const struct needs *needs, size_t number)
{
	if (number < CONSTRAINT_FILE || number >= CONSTRAINT_GPU ||
	    number - CONSTRAINT_FILE >= needs->seen.count)
		return NULL;
	return &needs->seen.items[number - CONSTRAINT_FILE];
}

static bool within_limits(const struct needs *needs, uint64_t constraints, struct version release)
{
	for (size_t number = CONSTRAINT_FILE; fit_limit(needs, number); number++)
		if (constraints & CONSTRAINT(number) &&
		    !spec_matches(&fit_limit(needs, number)->allowed, release))
			return false;
	return true;
}

static bool holds_back(const struct limit *limit, struct version release, struct version later)
{
	return limit->is_likely && !limit->is_of_target && spec_matches(&limit->allowed, release) &&
	       !spec_matches(&limit->allowed, later);
}

/* Whether the project's source builds with this release, and not with that later one. */
static bool source_holds_back(const struct needs *needs, struct version release,
                              struct version later)
{
	const struct limits *lists[] = { &needs->seen, &needs->facts->limits };
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		array_each (limit, lists[i])
			if (holds_back(limit, release, later))
				return true;
	return false;
}

/* The constraints without the GPUs that this release can reach by PTX alone. That is allowed only
 * where the project's own source rules out every release that knows the GPU. */
static uint64_t without_ptx_gpus(const struct needs *needs, uint64_t constraints,
                                 struct version release)
{
	for (size_t i = 0; i < needs->driver.gpus.count && CONSTRAINT_GPU + i < CONSTRAINT_LIMIT;
	     i++) {
		struct version first = first_release_for(needs->driver.gpus.items[i].sm);
		if (first.count && version_compare(release, first) < 0 &&
		    source_holds_back(needs, release, first))
			constraints &= ~CONSTRAINT(CONSTRAINT_GPU + i);
	}
	return constraints;
}

/* Higher is better; -1 if the release breaks a constraint. */
static int score(const struct needs *needs, uint64_t constraints, struct version release)
{
	bool is_arm = str_has_word("linux-sbsa linux-aarch64", str_or(needs->platform, "-"));
	if (is_arm && !needs->elsewhere && glibc_vectors_break(release, host_glibc()))
		return -1;
	if (!release_is_made_for(release, needs->platform) ||
	    !within_limits(needs, constraints, release) ||
	    !runs_on_machine(needs, without_ptx_gpus(needs, constraints, release), release) ||
	    (constraints & CONSTRAINT(CONSTRAINT_COMPILER) &&
	     !compiler_is_obtainable(needs, release)))
		return -1;
	int total = 0;
	for (const struct framework *framework = NULL;
	     (framework = frameworks_next(&needs->frameworks, framework));) {
		struct build build;
		if (!(constraints & CONSTRAINT(CONSTRAINT_FRAMEWORK + framework->kind)) ||
		    !binds(framework))
			continue;
		enum fit fit = fit_framework(needs, constraints, framework->kind, release, &build);
		/* Only PyTorch builds with the toolkit when it has libraries of its own. */
		bool torch = framework->kind == FRAMEWORK_TORCH;
		if (!fit && (torch || !framework->own_libraries))
			return -1;
		total += (int)fit * (torch ? 2 * FRAMEWORK_KINDS : 1);
	}
	return total;
}

/* An older release's code may run on a GPU, but a build that asks for the GPU's own target fails.
 */
static bool knows_each_gpu(const struct needs *needs, struct version release)
{
	const char *targets = release_facts(release)->targets;
	array_each (gpu, &needs->driver.gpus)
		if (targets && target_for(targets, gpu->sm) != gpu->sm)
			return false;
	return true;
}

static bool is_ready_to_build(const struct needs *needs, struct version release)
{
	struct compiler_limits limits = compiler_limits(NULL, release);
	bool can_fetch = needs->oldest_gcc_on_offer &&
	                 (!limits.gcc || compiler_best_gcc(&limits) >= needs->oldest_gcc_on_offer);
	return knows_each_gpu(needs, release) &&
	       (needs->elsewhere || can_fetch || fit_compiler(needs, release));
}

bool fit_keeps_limits(const struct needs *needs, struct version release, struct version other)
{
	array_each (limit, &needs->facts->limits)
		if (limit->is_likely && spec_matches(&limit->allowed, other) &&
		    !spec_matches(&limit->allowed, release))
			return false;
	return true;
}

const struct tested *fit_tested(const struct needs *needs, struct version release)
{
	array_each (tested, &needs->facts->tested)
		if (version_begins(release, tested->release))
			return is_ready_to_build(needs, release) ? tested : NULL;
	return NULL;
}

const struct toolkit *fit_at_hand(const struct needs *needs, struct version release)
{
	array_each (toolkit, &needs->at_hand)
		if (!version_compare(toolkit->version, release) &&
		    wants_can_be_met_by(needs, toolkit))
			return toolkit;
	return NULL;
}

/* The steps by which the choice narrows. */
enum merit {
	MERIT_FRAMEWORKS,
	MERIT_TESTED,
	MERIT_AT_HAND,
	MERITS,
};

/* Higher is better. */
static int merit_of(const struct needs *needs, uint64_t constraints, enum merit merit,
                    struct version release)
{
	if (merit == MERIT_FRAMEWORKS)
		return score(needs, constraints, release);
	if (merit == MERIT_TESTED) {
		const struct tested *tested = fit_tested(needs, release);
		return tested ? TESTED_IN_README + 1 - (int)tested->testimony : 0;
	}
	if (!fit_at_hand(needs, release) || !is_ready_to_build(needs, release))
		return 0;
	return 1 + !version_compare(release, needs->global);
}

static void keep_best(struct strlist *leaders, const struct needs *needs, uint64_t constraints,
                      enum merit merit)
{
	struct strlist kept = { 0 };
	int top = 0;
	strlist_each (release, leaders) {
		int points = merit_of(needs, constraints, merit, version_of(release));
		if (points > top)
			strlist_release(&kept);
		if (points >= top) {
			top = points;
			strlist_add(&kept, release);
		}
	}
	strlist_release(leaders);
	*leaders = kept;
}

static void keep_within(struct strlist *leaders, const struct spec *allowed)
{
	if (!spec_newest(allowed, leaders))
		return;
	for (size_t i = leaders->count; i-- > 0;)
		if (!spec_matches(allowed, version_of(leaders->items[i])))
			strlist_remove(leaders, i);
}

const char *fit_choose(const struct needs *needs, uint64_t constraints,
                       const struct strlist *releases)
{
	auto_strlist leaders = { 0 };
	strlist_each (release, releases)
		if (score(needs, constraints, version_of(release)) >= 0)
			strlist_add(&leaders, release);
	array_each (limit, &needs->facts->limits)
		keep_within(&leaders, &limit->allowed);
	if (needs->facts->older_cudnn.file) {
		const struct spec with_cudnn_8 = spec_of("<13.0");
		keep_within(&leaders, &with_cudnn_8);
	}
	for (enum merit merit = 0; merit < MERITS && leaders.count > 1; merit++)
		keep_best(&leaders, needs, constraints, merit);
	if (leaders.count)
		constraints = without_ptx_gpus(needs, constraints, version_of(leaders.items[0]));
	struct driver machine = machine_within(needs, constraints);
	const char *best = release_best(&leaders, &machine);
	free(machine.gpus.items);
	return best ? releases->items[strlist_find(releases, best)] : NULL;
}
