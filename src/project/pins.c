#include "project/pins.h"

#include "base/path.h"

enum {
	MOST_PINS = 200
};

bool parse_document(struct node *top, const struct file *file,
                    char *(*parse)(struct node *top, const char *text))
{
	auto_free char *problem = parse(top, file->text);
	if (problem)
		note_skipped(file, problem);
	return !problem;
}

/* FRAMEWORK_KINDS for any other distribution. */
static enum framework_kind kind_of(const char *name)
{
	static const char *const patterns[] = { "torch", "tensorflow tensorflow-gpu",
		                                "jax jaxlib jax-cuda[0-9]*", "cupy-cuda[0-9]*",
		                                "onnxruntime-gpu" };
	enum framework_kind kind = 0;
	while (kind < FRAMEWORK_KINDS && !str_matches(patterns[kind], name))
		kind++;
	return kind;
}

static char *name_of(const char *requirement)
{
	auto_free char *lower = str_lower(xstrndup(requirement, 100));
	lower[strspn(lower, "abcdefghijklmnopqrstuvwxyz0123456789-_")] = '\0';
	return str_substitute(lower, "_", "-");
}

char *pin_package(const char *requirement)
{
	auto_free char *name = name_of(requirement + strspn(requirement, " "));
	return kind_of(name) < FRAMEWORK_KINDS ? str_steal(&name) : NULL;
}

/* The version that an installer would take, if the clauses bound it from above. */
static struct version pinned_version(const char *clauses)
{
	const char *exact = strstr(clauses, "==");
	const char *below = strchr(clauses, '<');
	const char *near = strchr(clauses, '~');
	const char *at = exact ? exact : below;
	if (!at)
		at = near ? near : clauses;
	struct version version = version_of(at + strspn(at, "=<~"));
	if (at == below && below[1] != '=') {
		while (version.count > 1 && !version.part[version.count - 1])
			version.count--;
		if (version.count > 1)
			version.part[version.count - 1]--;
	} else if (str_after(at, "~=") && version.count) {
		version.part[--version.count] = 0;
	}
	return version.count > 1 ? version : version_of(NULL);
}

/* "torch-2.1.2%2Bcu118-cp311-linux_x86_64.whl" at the end of an address becomes
 * "torch==2.1.2+cu118". */
static char *requirement_of_wheel(const char *address)
{
	auto_free char *name = str_substitute(path_base(address), "%2b", "+");
	auto_strlist fields = { 0 };
	strlist_words(&fields, name, "-");
	if (fields.count < 2 || strstr(name, "-win") || strstr(name, "-macosx"))
		return xstrdup("");
	return xasprintf("%s==%s", fields.items[0], fields.items[1]);
}

/* An index is named like .../whl/cu118, .../whl/nightly/cpu or .../onnxruntime-cuda-12/.... */
static void take_index(struct pin *pin, const char *index)
{
	auto_strlist steps = { 0 };
	struct framework *framework = &pin->framework;
	strlist_words(&steps, index, "/");
	strlist_each (step, &steps) {
		const char *runtime = str_after(step, "onnxruntime-cuda-");
		if (framework->kind == FRAMEWORK_ONNXRUNTIME && runtime)
			framework->cuda = version_of(runtime);
		if (framework->kind != FRAMEWORK_TORCH)
			continue;
		if (str_matches("cu[0-9][0-9]*", step))
			framework->cuda = cuda_of_tag(step);
		framework->cpu_only = framework->cpu_only || str_matches("cpu rocm* xpu", step);
		pin->any_build = pin->any_build || str_eq(step, "torch_stable.html");
	}
	if (framework->cuda.count)
		framework->cpu_only = false;
}

static void read_clauses(struct pin *pin, const char *name, const char *rest, const char *index)
{
	struct framework *framework = &pin->framework;
	const char *extras_end = *rest == '[' ? strchr(rest, ']') : NULL;
	auto_free char *extras = xstrndup(rest, extras_end ? (size_t)(extras_end - rest) : 0);
	const char *clauses = extras_end ? extras_end + 1 : rest;
	const char *local = strchr(clauses, '+');
	framework->version = pinned_version(clauses + strspn(clauses, "("));
	framework->cuda = cuda_of_tag(str_or(strstr(name, "cuda"), ""));
	if (framework->kind == FRAMEWORK_JAX && strstr(extras, "cuda"))
		framework->cuda = cuda_of_tag(strstr(extras, "cuda"));
	if (local && cuda_of_tag(local + 1).count)
		framework->cuda = cuda_of_tag(local + 1);
	else if (local)
		framework->cpu_only = str_matches("cpu* rocm* xpu*", local + 1);
	if (!framework->cuda.count && !framework->cpu_only)
		take_index(pin, index);
	framework->own_libraries = framework->kind == FRAMEWORK_TORCH ||
	                           (strstr(extras, "cuda") && !strstr(extras, "local")) ||
	                           strstr(extras, "ctk");
}

void pin_requirement(const struct file *file, const char *text, const struct pin_context *context)
{
	const char *marker = strchr(text, ';');
	auto_free char *lower = str_lower(xstrndup(text, strcspn(text, ";")));
	auto_strlist words = { 0 };
	strlist_words(&words, lower, " \t");
	while (words.count && str_after(words.items[words.count - 1], "--")) /* such as --hash */
		strlist_remove(&words, words.count - 1);
	auto_free char *plain = strlist_join(&words, "");
	if (strstr(plain, ".whl"))
		str_replace(&plain, requirement_of_wheel(strchr(plain, '@') ? strchr(plain, '@') + 1
		                                                            : plain));
	auto_free char *name = pin_package(plain);
	struct reading *reading = file->reading;
	if (!name || (marker && !marker_holds(marker + 1, context->extra)) ||
	    reading->pins.count == MOST_PINS)
		return;
	struct pin *pin = array_push(&reading->pins);
	*pin = (struct pin){ { .kind = kind_of(name) },
		             (int)context->weight,
		             context->any_build,
		             { xstrdup(file->name), file->line, NULL } };
	pin->framework.evidence = xasprintf("%s/%s:%d", reading->top, file->name, file->line);
	read_clauses(pin, name, plain + strlen(name), context->index);
	struct framework *framework = &pin->framework;
	if (!framework->cuda.count && !framework->cpu_only && !pin->any_build) {
		framework->cuda = framework_plain_cuda(framework->kind, framework->version);
		framework->cuda_is_implied = framework->cuda.count > 0;
	}
}

static void add_choice(struct framework *framework, struct version cuda)
{
	array_each (choice, &framework->choices)
		if (!version_compare(*choice, cuda))
			return;
	if (framework->choices.count < ARRAY_SIZE(framework->choices.items))
		framework->choices.items[framework->choices.count++] = cuda;
}

/* Several lines may each tell a part, as those of jax and jaxlib do; where they name several
 * builds, any of those will do. */
static void merge_pin(struct project_facts *facts, const struct pin *line)
{
	const struct framework *pin = &line->framework;
	struct framework *merged = &facts->pins.of[pin->kind];
	if (!merged->evidence || (pin->cuda.count && !merged->choices.count)) {
		str_replace(&merged->evidence, xstrdup(pin->evidence));
		str_replace(&facts->pinned_at[pin->kind].file, xstrdup(line->place.file));
		facts->pinned_at[pin->kind].line = line->place.line;
	}
	if (pin->cuda.count && merged->choices.count && pin->version.count &&
	    version_compare(pin->version, merged->version) != 0)
		merged->version = version_of(NULL);
	else if (pin->version.count && (!merged->version.count || pin->cuda.count) &&
	         merged->choices.count < 2)
		merged->version = pin->version;
	if (pin->cuda.count) {
		merged->cuda_is_implied =
		        pin->cuda_is_implied && (merged->cuda_is_implied || !merged->choices.count);
		add_choice(merged, pin->cuda);
	}
	merged->own_libraries = merged->own_libraries || pin->own_libraries;
	merged->cpu_only = (merged->cpu_only || pin->cpu_only) && !merged->choices.count;
}

/* Those that name a build outrank those that only imply one, unless a lock has settled it. */
static int standing(const struct pin *pin)
{
	const struct framework *framework = &pin->framework;
	if (!framework->version.count && !framework->cuda.count && !framework->cpu_only)
		return 0;
	if (pin->weight == PIN_LOCKED)
		return 4;
	if (framework->cuda.count && !framework->cuda_is_implied)
		return 2 + (pin->weight == PIN_REQUIRED);
	return pin->weight == PIN_REQUIRED;
}

void pins_settle(struct reading *reading)
{
	int best[FRAMEWORK_KINDS] = { 0 };
	array_each (pin, &reading->pins)
		if (standing(pin) > best[pin->framework.kind])
			best[pin->framework.kind] = standing(pin);
	array_each (pin, &reading->pins) {
		enum framework_kind kind = pin->framework.kind;
		reading->facts->pins.of[kind].kind = kind;
		if (standing(pin) == best[kind] || kind == FRAMEWORK_JAX)
			merge_pin(reading->facts, pin);
		free(pin->framework.evidence);
		evidence_release(&pin->place);
	}
	free(reading->pins.items);
	for (size_t i = 0; i < FRAMEWORK_KINDS; i++) {
		struct framework *merged = &reading->facts->pins.of[i];
		if (merged->choices.count != 1)
			continue;
		merged->cuda = merged->choices.items[0];
		merged->choices.count = 0;
	}
}
