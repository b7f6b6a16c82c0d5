/* The source "distribution": this machine's own gcc packages, which its package client downloads
 * with no root. They are unpacked, and never installed. */
#include "source/source.h"

#include "base/environ.h"
#include "base/fs.h"
#include "base/process.h"
#include "machine/host.h"
#include "store/fetch.h"
#include "store/net.h"

/* The running system's own must serve: another's would not fit its loader, or its programs. */
#define RUNTIME_PACKAGES                                                                           \
	"libc6 libc-bin libc-gconv-* libc-l10n locales libstdc++6 libgcc-s1 glibc glibc-common glibc-*langpack* glibc-gconv-* libstdc++ libgcc"
#define HEADER_PACKAGES "libc6-dev glibc-devel glibc-headers*"

enum {
	ZYPPER_NOT_FOUND = 104
};

struct download {
	char *client;
	char *dir;      /* all that the client writes */
	char *archives; /* in it */
};
#define auto_download CLEANUP(download_release) struct download

static void download_release(struct download *download)
{
	free(download->client);
	free(download->dir);
	free(download->archives);
}

/* NULL where there is none that downloads without root. */
static char *find_client(const struct settings *settings)
{
	const struct distribution *distribution = host_distribution(settings->system_root);
	const char *command = distribution ? distribution->install : "";
	auto_free char *name = xstrndup(command, strcspn(command, " "));
	if (!settings->distribution_gcc || settings->offline ||
	    !str_has_word("apt dnf zypper", name))
		return NULL;
	return path_search(getenv("PATH"), str_eq(name, "apt") ? "apt-get" : name);
}

static bool is_on_offer(const struct settings *settings)
{
	auto_free char *client = find_client(settings);
	return client != NULL;
}

static char *place_name(const struct settings *settings)
{
	(void)settings;
	return xstrdup("the distribution's packages");
}

static bool run_client(const struct download *download, const struct strlist *options,
                       const char *action, const struct strlist *names, struct error *err)
{
	auto_strlist argv = { 0 };
	auto_strlist env = { 0 };
	strlist_add(&argv, download->client);
	strlist_each (option, options)
		strlist_add(&argv, option);
	strlist_words(&argv, action, " ");
	strlist_merge(&argv, names);
	env_load(&env);
	env_set(&env, "LC_ALL", "C");
	env_set(&env, "XDG_CACHE_HOME", download->dir);
	auto_process run = { .argv = (const char *const *)argv.items,
		             .env = &env,
		             .dir = download->dir,
		             .seconds = 3600 };
	if (process_succeeds(&run))
		return true;
	auto_free char *output = net_redact(strbuf_text(&run.output));
	const char *last = str_trim(output);
	if (strrchr(last, '\n'))
		last = strrchr(last, '\n') + 1;
	error_set(err, "%s failed: %.300s", path_base(download->client), last);
	bool is_dnf = str_eq(path_base(download->client), "dnf");
	if (is_dnf && strstr(strbuf_text(&run.output), "No such command: download")) {
		error_set(err,
		          "dnf lacks its 'download' plugin, which fetches packages without root");
		error_hint(err, "run 'sudo dnf install dnf-plugins-core', or install micromamba");
		return error_as(err, ERROR_UNREACHABLE);
	}
	if (str_eq(path_base(download->client), "zypper") && run.status == ZYPPER_NOT_FOUND)
		return error_as(err, ERROR_ABSENT);
	/* apt and dnf have one status for every failure. */
	bool lacks = str_matches(
	        "*Unable?to?locate* *no?installation?candidate* *nmet?dependencies* *Unable?to?satisfy* *No?package* *No?match* *not?found*",
	        output);
	return error_as(err, lacks ? ERROR_ABSENT : ERROR_UNREACHABLE);
}

/* With lists of its own, since an image's are often missing or stale, and with no hooks. */
static bool download_with_apt(const struct download *download, const struct strlist *names,
                              struct error *err)
{
	auto_free char *config = path_join(download->dir, "apt.conf");
	auto_free char *partial = path_join(download->dir, "lists/partial");
	auto_free char *cache = path_join(download->archives, "partial");
	auto_strlist options = { 0 };
	strlist_words(&options, "-qq -oDebug::NoLocking=true -oAPT::Sandbox::User=root -c", " ");
	strlist_add(&options, config);
	strlist_addf(&options, "-oDir::State::Lists=%s/lists", download->dir);
	strlist_addf(&options, "-oDir::Cache=%s", download->dir);
	strlist_addf(&options, "-oDir::Cache::Archives=%s", download->archives);
	strlist_addf(&options, "-oDir::Log=%s", download->dir);
	if (!fs_mkdirs(cache, err))
		return false;
	if (!path_exists(config)) {
		/* A third party's list may fail while the distribution's own serve. Whether any
		 * arrived is checked below. */
		auto_error ignored = { 0 };
		if (!fs_mkdirs(partial, err) ||
		    !fs_write_text(
		            config,
		            "#clear APT::Update;\n#clear APT::Install;\n#clear DPkg;\n#clear AptCli;\nDir::Cache::pkgcache \"pkgcache.bin\";\nAcquire::Languages \"none\";\n",
		            0644, err))
			return false;
		run_client(download, &options, "update", &(struct strlist){ 0 }, &ignored);
	}
	auto_strlist lists = { 0 };
	path_glob(download->dir, "lists/*Packages*", &lists);
	if (!lists.count) {
		error_set(err, "apt-get cannot fetch the distribution's lists");
		return error_as(err, ERROR_UNREACHABLE);
	}
	/* Exact names, or apt would read "g++-9" as a pattern. From Debian 13, the programs of
	 * gcc-N and cpp-N are in packages that are named after the processor. */
	auto_strlist wanted = { 0 };
	strlist_each (name, names) {
		auto_free char *literal = str_substitute(name, "+", "[+]");
		strlist_addf(&wanted, "^%s$", literal);
		if (str_matches("gcc-[0-9]* cpp-[0-9]*", name))
			strlist_addf(&wanted, "?installed?name(^%s-.*-linux-gnu$)", name);
	}
	return run_client(download, &options,
	                  "install --yes --download-only --reinstall --no-install-recommends",
	                  &wanted, err);
}

/* Adds the files of these packages, and of those that they need and the machine lacks. */
static bool download_packages(const struct settings *settings, const struct strlist *names,
                              struct strlist *files, struct error *err)
{
	auto_download download = { find_client(settings), store_scratch(settings, "distribution"),
		                   store_scratch(settings, "distribution/archives") };
	auto_strlist options = { 0 };
	if (!download.client)
		return error_set(err, "the distribution's packages cannot be downloaded here");
	if (!fs_remove(download.archives, err) || !fs_mkdirs(download.archives, err))
		return false;
	bool done = false;
	if (str_eq(path_base(download.client), "apt-get")) {
		done = download_with_apt(&download, names, err);
	} else if (str_eq(path_base(download.client), "dnf")) {
		strlist_words(
		        &options,
		        "--quiet --assumeyes --setopt=install_weak_deps=False --exclude=*.i686 download --resolve",
		        " ");
		strlist_addf(&options, "--destdir=%s", download.archives);
		done = run_client(&download, &options, "", names, err);
	} else {
		strlist_words(&options, "--non-interactive --quiet --pkg-cache-dir", " ");
		strlist_add(&options, download.archives);
		done = run_client(&download, &options, "download", names, err);
	}
	path_glob(download.archives, "*.deb", files);
	path_glob(download.archives, "*.rpm", files);
	path_glob(download.archives, "*/*/*.rpm", files);
	return done;
}

/* NAME_VERSION_ARCH.deb, or NAME-VERSION-RELEASE.ARCH.rpm */
static void add_package(struct components *packages, const char *path)
{
	const char *file = path_base(path);
	bool is_deb = str_ends(file, ".deb");
	auto_strlist words = { 0 };
	strlist_words(&words, file, is_deb ? "_" : "-");
	struct stat st;
	if (words.count < 3 || stat(path, &st) != 0)
		return;
	auto_free char *version = xstrdup(words.items[words.count - 2]);
	strlist_remove(&words, words.count - 1);
	strlist_remove(&words, words.count - 1);
	auto_free char *joined = strlist_join(&words, "-");
	if (str_matches(RUNTIME_PACKAGES, joined) ||
	    (str_matches(HEADER_PACKAGES, joined) && path_exists("/usr/include/stdio.h")))
		return;
	components_add(packages, &(struct component){ .name = joined,
	                                              .version = version,
	                                              .part = PART_GCC,
	                                              .source = SOURCE_DISTRIBUTION,
	                                              .format = ARCHIVE_PACKAGE,
	                                              .location = (char *)file,
	                                              .size = (uint64_t)st.st_size });
}

static bool list_packages(struct source_query *query, int major, struct components *components,
                          struct error *err)
{
	const struct distribution *distribution = host_distribution(query->settings->system_root);
	auto_free char *compiler = distribution_packages(distribution->versioned, major);
	auto_free char *companions = distribution_packages(distribution->companions, major);
	auto_free char *basics = distribution_packages(distribution->basics, major);
	auto_strlist names = { 0 };
	auto_strlist files = { 0 };
	auto_components packages = { 0 };
	strlist_add(&names, compiler);
	strlist_words(&names, companions, " ");
	strlist_words(&names, query->with_basics ? basics : NULL, " ");
	if (!download_packages(query->settings, &names, &files, err) && err->kind != ERROR_ABSENT)
		return false;
	strlist_each (file, &files)
		add_package(&packages, file);
	if (err->message || !components_find(&packages, compiler)) {
		error_set(err, "the distribution has no %s", compiler);
		return error_as(err, ERROR_ABSENT);
	}
	components_append(components, &packages);
	return true;
}

/* All goes below usr, as on a system whose /lib is a link. */
static char *stored_name(const char *path)
{
	if (str_matches("usr/share/doc/*/copyright *usr/share/licenses/*", path))
		return path_join("licenses", path_base(path));
	if (str_matches("lib/* lib64/* bin/*", path))
		return path_join("usr", path);
	bool wanted = str_matches("usr/* opt/*", path) &&
	              !str_matches("*usr/share/* */.build-id/*", path);
	return wanted ? xstrdup(path) : NULL;
}

static char *downloaded_file(const struct settings *settings, const struct component *package)
{
	auto_free char *dir = store_scratch(settings, "distribution/archives");
	auto_free char *nested = path_join("*/*", package->location);
	auto_strlist files = { 0 };
	path_glob(dir, package->location, &files);
	path_glob(dir, nested, &files);
	return files.count ? xstrdup(files.items[0]) : NULL;
}

/* Listing has downloaded them, unless this is a repair. */
static bool fetch_packages(struct store *store, struct components *components, struct error *err)
{
	auto_strlist names = { 0 };
	auto_strlist files = { 0 };
	auto_components local = { 0 };
	auto_free char *first = downloaded_file(store->settings, &components->items[0]);
	array_each (package, components)
		strlist_add(&names, package->name);
	if (!first && !download_packages(store->settings, &names, &files, err))
		return false;
	array_each (package, components) {
		char *file = downloaded_file(store->settings, package);
		if (!file) {
			error_set(err, "the distribution no longer has %s", package->location);
			return error_hint(
			        err,
			        "uninstall that compiler; 'cudaenv install' then gets the current one");
		}
		str_replace(&components_add(&local, package)->location, file);
	}
	if (!fetch_packages_into_store(store, &local, stored_name, err))
		return false;
	for (size_t i = 0; i < local.count; i++)
		str_replace(&components->items[i].sha256, xstrdup(local.items[i].sha256));
	return true;
}

const struct source distribution_source = {
	.id = SOURCE_DISTRIBUTION,
	.place_name = place_name,
	.offers_compilers = is_on_offer,
	.compiler = list_packages,
	.fetch = fetch_packages,
	.placement = { layout_place },
};
