/* When no release fits: which constraints collide, and the smallest change that helps. */
#include "base/path.h"
#include "choose/fit.h"
#include "choose/recommend.h"
#include "machine/releases.h"

struct collision {
	const struct needs *needs;
	struct strlist releases;
	uint64_t colliding;
};

static bool is_possible(const struct collision *collision, const struct needs *needs,
                        uint64_t constraints)
{
	return fit_choose(needs, constraints, &collision->releases) != NULL;
}

static size_t constraint_count(const struct needs *needs)
{
	size_t count = CONSTRAINT_GPU + needs->driver.gpus.count;
	return count < CONSTRAINT_LIMIT ? count : CONSTRAINT_LIMIT;
}

/* Lets go of each constraint that the collision does not depend on. The compiler and the driver
 * go first, so that what cannot be changed, a GPU, is named wherever it is a cause. */
static uint64_t narrow(const struct collision *collision)
{
	uint64_t left = ALL_CONSTRAINTS;
	for (size_t step = 0; step < constraint_count(collision->needs); step++) {
		size_t number = step;
		if (step < CONSTRAINT_FILE)
			number = CONSTRAINT_FILE - 1 - step;
		bool is_unused = number >= CONSTRAINT_FILE && number < CONSTRAINT_GPU &&
		                 !fit_limit(collision->needs, number);
		if (is_unused ||
		    !is_possible(collision, collision->needs, left & ~CONSTRAINT(number)))
			left &= ~CONSTRAINT(number);
	}
	return left;
}

static char *title_of(const struct needs *needs, size_t number)
{
	if (number < CONSTRAINT_DRIVER)
		return framework_title(&needs->frameworks.of[number - CONSTRAINT_FRAMEWORK]);
	if (number == CONSTRAINT_DRIVER)
		return driver_title(&needs->driver);
	if (number == CONSTRAINT_COMPILER)
		return needs->gcc ? xasprintf("the setting gcc = %d", needs->gcc)
		                  : xstrdup("the compilers that can be had");
	if (number < CONSTRAINT_GPU) {
		const struct evidence *evidence = &fit_limit(needs, number)->evidence;
		auto_free char *place = evidence_place(evidence);
		return xasprintf("%s (%s)", place, evidence->says);
	}
	const struct gpu *gpu = &needs->driver.gpus.items[number - CONSTRAINT_GPU];
	return xasprintf("the %s (sm_%d)", gpu->name, gpu->sm);
}

/* Adds the minor versions that meet the constraints. */
static void add_possible(const struct collision *collision, const struct needs *needs,
                         uint64_t constraints, struct strlist *minors)
{
	strlist_each (release, &collision->releases) {
		auto_strlist one = { 0 };
		auto_free char *minor = version_text(version_of(release), 2);
		strlist_add(&one, release);
		if (fit_choose(needs, constraints, &one))
			strlist_add_once(minors, minor);
	}
}

static void describe(struct recommendation *result, const struct collision *collision,
                     size_t number)
{
	auto_strlist minors = { 0 };
	auto_free char *title = title_of(collision->needs, number);
	auto_free char *source =
	        number < CONSTRAINT_DRIVER
	                ? xasprintf(" (%s)", collision->needs->frameworks.of[number].evidence)
	                : xstrdup("");
	add_possible(collision, collision->needs, CONSTRAINT(number), &minors);
	strlist_add(&result->colliding, title);
	if (!minors.count)
		strlist_addf(&result->reasons, "%s%s allows no release that cudaenv knows", title,
		             source);
	else
		strlist_addf(&result->reasons, "%s%s allows CUDA %s%s%s", title, source,
		             minors.items[0], minors.count > 1 ? " to " : "",
		             minors.count > 1 ? minors.items[minors.count - 1] : "");
}

/* Another build of the same version, else of the next version that has one, else of the last. */
static char *change_framework(const struct collision *collision, enum framework_kind kind,
                              uint64_t constraints)
{
	const struct framework *now = &collision->needs->frameworks.of[kind];
	auto_builds same = { 0 };
	auto_builds all = { 0 };
	auto_builds order = { 0 };
	if (now->version.count)
		framework_builds(&(struct framework){ .kind = kind, .version = now->version },
		                 &same);
	framework_builds(&(struct framework){ .kind = kind }, &all);
	array_each (build, &same) {
		build->since = now->version;
		*array_push(&order) = *build;
	}
	array_each (build, &all)
		if (now->version.count && version_compare(build->since, now->version) > 0)
			*array_push(&order) = *build;
	for (size_t i = all.count; i-- > 0;)
		*array_push(&order) = all.items[i];

	array_each (build, &order) {
		struct needs changed = *collision->needs;
		struct framework *other = &changed.frameworks.of[kind];
		*other = (struct framework){ now->evidence, kind, build->since,
			                     .cuda = build->cuda };
		const char *release = fit_choose(&changed, constraints, &collision->releases);
		auto_free char *title = framework_title(other);
		auto_free char *minor = version_text(version_of(release), 2);
		if (release)
			return str_ends(title, minor)
			               ? xasprintf("use %s", title)
			               : xasprintf("use %s, with the toolkit %s", title, minor);
	}
	return NULL;
}

static char *change_driver(const struct collision *collision, uint64_t constraints)
{
	strlist_each (name, &collision->releases) {
		struct needs changed = *collision->needs;
		const char *driver = release_facts(version_of(name))->driver;
		changed.driver.cuda = release_of_driver(version_of(driver));
		changed.driver.release = NULL;
		bool newer =
		        version_compare(changed.driver.cuda, collision->needs->driver.cuda) > 0;
		const char *release =
		        newer ? fit_choose(&changed, constraints, &collision->releases) : NULL;
		auto_free char *minor = version_text(version_of(release), 2);
		if (release)
			return xasprintf("upgrade the driver to %s or later, for CUDA %s", driver,
			                 minor);
	}
	return NULL;
}

static char *change_compiler(const struct collision *collision, uint64_t constraints)
{
	struct version release = version_of(
	        fit_choose(collision->needs, constraints & ~CONSTRAINT(CONSTRAINT_COMPILER),
	                   &collision->releases));
	struct compiler_limits limits = compiler_limits(NULL, release);
	if (!release.count)
		return NULL;
	return xasprintf("%s gcc %d, for CUDA %u.%u",
	                 collision->needs->gcc ? "remove that setting or ask for" : "install",
	                 compiler_best_gcc(&limits), release.part[0], release.part[1]);
}

static char *change_file(const struct collision *collision, size_t number, uint64_t constraints)
{
	const char *release = fit_choose(collision->needs, constraints & ~CONSTRAINT(number),
	                                 &collision->releases);
	auto_free char *place = evidence_place(&fit_limit(collision->needs, number)->evidence);
	auto_free char *minor = version_text(version_of(release), 2);
	return release ? xasprintf("change %s, so that CUDA %s can serve", place, minor) : NULL;
}

/* From the cheapest change to the dearest. */
static void add_changes(const struct collision *collision, uint64_t constraints,
                        struct strlist *changes)
{
	char *found[CONSTRAINT_GPU] = { 0 };
	size_t count = 0;
	if (collision->colliding & CONSTRAINT(CONSTRAINT_COMPILER))
		found[count++] = change_compiler(collision, constraints);
	for (enum framework_kind kind = FRAMEWORK_KINDS; kind-- > 0;)
		if (collision->colliding & CONSTRAINT(CONSTRAINT_FRAMEWORK + kind))
			found[count++] = change_framework(collision, kind, constraints);
	if (collision->colliding & CONSTRAINT(CONSTRAINT_DRIVER))
		found[count++] = change_driver(collision, constraints);
	for (size_t number = CONSTRAINT_FILE; fit_limit(collision->needs, number); number++)
		if (collision->colliding & CONSTRAINT(number))
			found[count++] = change_file(collision, number, constraints);
	for (size_t i = 0; i < count; i++)
		if (found[i])
			strlist_take(changes, found[i]);
}

/* A framework that the project pins is named with its line. */
static char *placed_title(const struct needs *needs, size_t number)
{
	auto_free char *title = title_of(needs, number);
	const char *evidence =
	        number < CONSTRAINT_DRIVER ? needs->frameworks.of[number].evidence : NULL;
	bool is_pin = evidence && str_eq(evidence, needs->facts->pins.of[number].evidence);
	return is_pin ? xasprintf("%s (%s)", title, path_within(evidence, needs->top))
	              : str_steal(&title);
}

static const char *last_resort(const struct collision *collision, size_t gpus)
{
	if (gpus > 1)
		return "use one toolkit for each GPU: hide the other with CUDA_VISIBLE_DEVICES, or name one with --gpu";
	if (gpus)
		return "use another GPU";
	if (collision->colliding & (CONSTRAINT(CONSTRAINT_DRIVER) - 1))
		return "leave the frameworks out with '--framework none'";
	return "choose a release yourself, as with 'cudaenv add version=12.8'";
}

void explain_collision(struct recommendation *result, const struct needs *needs)
{
	struct collision collision = { .needs = needs };
	known_releases(&collision.releases);
	collision.colliding = narrow(&collision);
	size_t gpus = 0;
	auto_strlist placed = { 0 };
	for (size_t number = 0; number < constraint_count(needs); number++) {
		if (collision.colliding & CONSTRAINT(number)) {
			describe(result, &collision, number);
			strlist_take(&placed, placed_title(needs, number));
			gpus += number >= CONSTRAINT_GPU;
		}
	}
	if (needs->elsewhere && gpus && collision.colliding & CONSTRAINT(CONSTRAINT_DRIVER))
		strlist_add(&result->reasons, "a driver cannot run a GPU that came out after it");
	auto_free char *names = strlist_join(&placed, " and ");
	result->problem = xasprintf("no CUDA release fits %s%s",
	                            result->colliding.count == 2 ? "both " : "", names);

	/* A change that settles everything is best; else one that settles this collision. */
	auto_strlist changes = { 0 };
	add_changes(&collision, ALL_CONSTRAINTS, &changes);
	if (!changes.count)
		add_changes(&collision, collision.colliding, &changes);
	if (!changes.count)
		strlist_add(&changes, last_resort(&collision, gpus));
	result->change = strlist_join(&changes, "; or ");
	strlist_release(&collision.releases);
}
