#include "install/compiler.h"

#include "base/path.h"
#include "base/report.h"
#include "machine/host.h"
#include "source/gcc.h"
#include "source/gcc_tree.h"
#include "source/table.h"

static bool take_locked_digests(struct components *packages, const struct components *locked,
                                struct error *err)
{
	array_each (package, locked) {
		if (!components_include(packages, package)) {
			error_set(
			        err,
			        "the lock has %s %s with SHA-256 %s, which conda-forge does not list",
			        package->name, package->version, package->sha256);
			return error_hint(
			        err, "if the change is expected, run 'cudaenv lock --upgrade'");
		}
		str_replace(&components_find(packages, package->name)->sha256,
		            xstrdup(package->sha256));
	}
	array_each (package, packages) {
		if (locked->count && !components_find(locked, package->name) &&
		    !gcc_package_is_basic(package)) {
			error_set(err, "the lock lacks the compiler's '%s'", package->name);
			return error_hint(err, "run 'cudaenv lock --upgrade'");
		}
	}
	return true;
}

/* NULL if there is none that serves here. */
static char *installed_gcc(const struct toolkit_use *use, int major,
                           const struct components *locked)
{
	auto_free char *pattern = xasprintf("compilers/gcc-%d-*", major);
	auto_strlist homes = { 0 };
	if (locked->count) {
		auto_free char *home = compiler_made_of(use->settings, locked);
		return home && own_compiler_serves(home, use->base) ? str_steal(&home) : NULL;
	}
	strlist_take(&homes, gcc_home(use->settings->root, major));
	path_glob(use->settings->root, pattern, &homes);
	strlist_each (home, &homes)
		if (own_compiler_serves(home, use->base))
			return xstrdup(home);
	return NULL;
}

/* The same for the first of these versions that is there. */
static char *any_installed_gcc(const struct toolkit_use *use, const struct strlist *majors,
                               const struct components *locked)
{
	strlist_each (major, majors) {
		char *home = installed_gcc(use, str_to_int(major), locked);
		if (home)
			return home;
	}
	return NULL;
}

/* Another build of that version may be there, which someone else relies on. */
static char *free_home(const char *root, int major, const struct components *packages)
{
	auto_free char *home = gcc_home(root, major);
	char tag[BUILD_TAG_LENGTH + 1];
	build_tag(tag, packages);
	return path_has(home, "bin/g++") ? xasprintf("%s-%s", home, tag) : str_steal(&home);
}

/* Installs the first of these versions that can be had, and returns its directory, or NULL. lock
 * may be NULL. */
static char *install_any_gcc(const struct toolkit_use *use, const struct strlist *majors,
                             const struct lockfile *lock, struct error *err)
{
	const struct settings *settings = use->settings;
	auto_source_query query = { .settings = settings,
		                    .platform = host_platform(settings),
		                    .lock = lock,
		                    .with_basics = !host_has_basics(use->base) };
	const struct components *locked = &lockfile_platform(lock, query.platform)->compiler;
	int major = 0;
	auto_free char *home = any_installed_gcc(use, majors, locked);
	auto_store store = { 0 };
	/* Whoever held the lock may have fetched one, and not the newest of these. */
	if (!home && store_open(&store, settings, "the installation of gcc", err))
		home = any_installed_gcc(use, majors, locked);
	if (home || !store.settings)
		return str_steal(&home);

	auto_components packages = { 0 };
	if (!sources_compiler(&query, majors, &major, &packages, err) ||
	    !take_locked_digests(&packages, locked, err))
		return NULL;
	if (!packages.count) {
		error_set(err, "the conda client chose no package of gcc %d", major);
		return NULL;
	}
	auto_free char *place = sources_place_name(settings, &packages.items[0]);
	report(REPORT_INFO, "installing gcc %d from %s, %s", major, place,
	       query.with_basics ? "with a linker and the C headers" : "for nvcc's use only");
	if (!sources_fetch(&store, &packages, false, err))
		return NULL;
	home = free_home(settings->root, major, &packages);
	return gcc_compose(&store, home, &packages, err) ? str_steal(&home) : NULL;
}

static char *install_gcc(const struct toolkit_use *use, int major, const struct lockfile *lock,
                         struct error *err)
{
	auto_strlist majors = { 0 };
	strlist_addf(&majors, "%d", major);
	return install_any_gcc(use, &majors, lock, err);
}

/* Whether there now is a compiler that was not there before. */
static bool rescue_with_gcc(const struct toolkit_use *use, const char *why)
{
	struct pairing_query query = use_pairing_query(use);
	auto_strlist majors = { 0 };
	auto_error err = { 0 };
	pairing_suitable_gccs(&query, &majors);
	if (!majors.count || !sources_offer_compilers(use->settings))
		return false;
	auto_free char *present = any_installed_gcc(use, &majors, &(struct components){ 0 });
	if (present)
		return false;
	report(REPORT_NOTE, "%s", why);
	auto_free char *home = install_any_gcc(use, &majors, NULL, &err);
	if (!home)
		report(REPORT_WARNING, "no compiler could be fetched: %s%s%s", err.message,
		       err.hint ? "; " : "", str_or(err.hint, ""));

	return home != NULL;
}

static bool provide_compiler(const struct toolkit_use *use, const struct request *request,
                             bool checking, struct error *err)
{
	struct pairing_query query = use_pairing_query(use);
	int own = request->gcc ? request->gcc : pairing_wanted_gcc(&query);
	if (request->own_gcc && own) {
		auto_free char *home = install_gcc(use, own, NULL, err);
		return home != NULL;
	}
	auto_pairing pairing = { 0 };
	auto_error none = { 0 };
	if (pairing_get(&pairing, &query, &none) ||
	    (none.kind == ERROR_ABSENT && rescue_with_gcc(use, none.message)))
		return true;
	if (!checking)
		report(REPORT_WARNING, "%s; %s", none.message, none.hint);
	return true;
}

static bool prove(const struct toolkit_use *use, enum effort effort, struct verdict *verdict,
                  struct error *err)
{
	if (!validate(verdict, use, effort, err))
		return false;
	const struct finding *mismatch = findings_get(&verdict->findings, "host-compiler");
	if (mismatch && str_eq(verdict->stage, "compile") &&
	    rescue_with_gcc(use, mismatch->message) && !validate(verdict, use, EFFORT_FRESH, err))
		return false;
	if (verdict->kind != VERDICT_FAILED && !verdict->pairing.is_default) {
		auto_free char *compiler = compiler_title(&verdict->pairing.compiler);
		report(REPORT_INFO, "CUDA %s will use %s (%s)", use->toolkit->title, compiler,
		       verdict->pairing.compiler.cxx);
	}
	return true;
}

/* A tree with add-ons comes with its plain twin, which needs its environment file too. */
static bool prepare_plain_twin(const struct toolkit_use *use, struct error *err)
{
	auto_free char *name = identity_plain_name(&use->toolkit->identity);
	auto_toolkit twin = { 0 };
	if (!use->toolkit->identity.count || !toolkit_open(&twin, use->settings->root, name))
		return true;
	return prepare_unchecked(
	        &(struct toolkit_use){ use->settings, &twin, NULL, .base = use->base }, err);
}

bool toolkit_make_usable(const struct toolkit_use *use, const struct goal *goal,
                         struct verdict *verdict, struct error *err)
{
	struct project project = use->project ? *use->project : (struct project){ 0 };
	struct toolkit_use locked_use = *use;
	locked_use.project = &project;
	auto_free char *locked_gcc = NULL;
	if (lockfile_platform(goal->lock, host_platform(use->settings))->compiler.count) {
		project.locked_gcc = locked_gcc =
		        install_gcc(use, goal->lock->exact.gcc, goal->lock, err);
		if (!locked_gcc)
			return false;
	}
	if (!provide_compiler(&locked_use, goal->request, verdict != NULL, err) ||
	    !prepare_plain_twin(use, err))
		return false;
	if (!verdict)
		return prepare_unchecked(&locked_use, err);
	return prove(&locked_use, goal->request->own_gcc ? EFFORT_FRESH : EFFORT_RUN, verdict, err);
}
