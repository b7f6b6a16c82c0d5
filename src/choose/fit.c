#include "choose/fit.h"

#include "machine/releases.h"

enum {
	OLDEST_GCC_ON_OFFER = 8 /* by conda-forge */
};

void known_releases(struct strlist *releases)
{
	const struct rows *table = asset_table("releases");
	array_each (row, table)
		strlist_add(releases, row->items[0]);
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
	if (!framework->cpu_only && (framework->version.count || framework->cuda.count))
		framework_builds(framework, &builds);
	return builds.count > 0;
}

/* Higher is better; -1 if the release breaks a constraint. */
static int score(const struct needs *needs, uint64_t constraints, struct version release)
{
	if (!runs_on_machine(needs, constraints, release) ||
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

const char *fit_choose(const struct needs *needs, uint64_t constraints,
                       const struct strlist *releases)
{
	auto_strlist leaders = { 0 };
	int top = 0;
	strlist_each (release, releases) {
		int points = score(needs, constraints, version_of(release));
		if (points > top)
			strlist_release(&leaders);
		if (points >= top) {
			top = points;
			strlist_add(&leaders, release);
		}
	}
	struct driver machine = machine_within(needs, constraints);
	const char *best = release_best(&leaders, &machine);
	free(machine.gpus.items);
	return best ? releases->items[strlist_find(releases, best)] : NULL;
}
