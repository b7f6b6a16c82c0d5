#include "machine/driver.h"

#include "base/environ.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/rows.h"

enum {
	PROBE_SECONDS = 60, /* Starting many GPUs without persistence mode takes tens of seconds. */
	CODE_STUB = 34,
	CODE_NO_DEVICE = 100,
	CODE_NOT_READY = 802,
	CODE_MISMATCH = 803,
	CODE_COMPAT = 804,
};

struct version cuda_version_of(int number)
{
	unsigned value = (unsigned)number;
	return number > 0 ? (struct version){ { value / 1000, value % 1000 / 10 }, 2 }
	                  : version_of(NULL);
}

char *driver_kernel_release(void)
{
	auto_free char *text = fs_read_text("/proc/driver/nvidia/version", 4096);
	auto_strlist words = { 0 };
	strlist_words(&words, text, " \n");
	strlist_each (word, &words)
		if (str_only(word, "0123456789.") && version_of(word).count >= 2)
			return xstrdup(word);
	return NULL;
}

/* libcuda.so.1 is a link to a file that is named after the driver's release, except on WSL. */
static char *release_of(const char *library)
{
	auto_free char *real = path_resolve(library);
	const char *suffix = str_after(path_base(real), "libcuda.so.");
	return version_of(suffix).part[0] >= 100 ? xstrdup(suffix) : driver_kernel_release();
}

static void read_answer(struct driver *driver, const struct rows *rows)
{
	driver->library = xstrdup(rows_get(rows, "library"));
	driver->release = driver->library ? release_of(driver->library) : NULL;
	driver->cuda = cuda_version_of(str_to_int(rows_get(rows, "cuda")));
	driver->code = str_to_int(rows_get(rows, "status"));
	driver->trouble = xstrdup(rows_get(rows, "broken"));
	array_each (row, rows)
		if (str_eq(row->items[0], "gpu"))
			*array_push(&driver->gpus) = (struct gpu){ xstrdup(row_field(row, 2)),
				                                   str_to_int(row_field(row, 1)) };

	if (rows_get(rows, "absent"))
		driver->state = DRIVER_ABSENT;
	else if (!rows_get(rows, "status") || (driver->code && driver->code != CODE_NO_DEVICE))
		driver->state = DRIVER_BROKEN;
	else
		driver->state = driver->gpus.count ? DRIVER_READY : DRIVER_NO_GPU;
}

void driver_probe(struct driver *driver, const struct strlist *env)
{
	auto_free char *program = path_helper("cudaenv-probe");
	auto_process probe = { .argv = (const char *[]){ program, NULL },
		               .env = env,
		               .seconds = PROBE_SECONDS,
		               .split_output = true };
	auto_error err = { 0 };
	auto_rows rows = { 0 };
	bool started = process_run(&probe, &err);
	rows_parse(&rows, strbuf_text(&probe.output));
	read_answer(driver, &rows);
	if (driver->state != DRIVER_BROKEN || driver->code || driver->trouble)
		return;
	if (!started)
		driver->trouble = xstrdup(err.message);
	else if (probe.timed_out)
		driver->trouble = xasprintf("it gave no answer in %d seconds", PROBE_SECONDS);
	else
		driver->trouble = xasprintf("asking it ended with status %d", probe.status);
}

void driver_copy_gpus(struct driver *to, const struct driver *from)
{
	to->cuda = from->cuda;
	array_each (gpu, &from->gpus)
		*array_push(&to->gpus) = (struct gpu){ xstrdup(gpu->name), gpu->sm };
}

void driver_release(struct driver *driver)
{
	free(driver->library);
	free(driver->release);
	free(driver->trouble);
	array_each (gpu, &driver->gpus)
		free(gpu->name);
	free(driver->gpus.items);
	*driver = (struct driver){ 0 };
}

void fix_by_library_path(struct finding *finding, const struct strlist *env, const char *dir)
{
	auto_strlist entries = { 0 };
	auto_strlist kept = { 0 };
	strlist_words(&entries, env_get(env, "LD_LIBRARY_PATH"), ":");
	strlist_each (entry, &entries)
		if (!path_same(entry, dir))
			strlist_add(&kept, entry);
	if (kept.count == entries.count)
		return;
	auto_free char *joined = strlist_join(&kept, ":");
	auto_free char *quoted = str_shell_quote(joined);
	if (kept.count)
		finding_fix_by_shell(finding, "export LD_LIBRARY_PATH=%s", quoted);
	else
		finding_fix_by_shell(finding, "unset LD_LIBRARY_PATH");
}

static void explain_broken(const struct driver *driver, const struct strlist *env,
                           struct findings *out)
{
	auto_free char *dir = path_parent(str_or(driver->library, "?"));
	auto_free char *kernel = driver_kernel_release();
	bool compat = str_eq(path_base(dir), "compat") || strstr(dir, "/compat/");
	struct finding *finding;
	if (driver->code == CODE_STUB) {
		finding = findings_add(out, SEVERITY_ERROR, "stub-on-library-path",
		                       "%s is the stub for linking, not the driver (error 34)",
		                       driver->library);
		finding_fix(finding, "remove that libcuda.so.1, then run 'sudo ldconfig'");
	} else if (driver->code == CODE_COMPAT || (driver->code == CODE_MISMATCH && compat)) {
		finding = findings_add(
		        out, SEVERITY_ERROR, "compat-shadows-driver",
		        "%s is a forward-compatibility driver that does not work with this GPU or kernel module (error %d)",
		        driver->library, driver->code);
		finding_fix(finding, "take %s out of /etc/ld.so.conf.d, then run 'sudo ldconfig'",
		            dir);
	} else if (driver->code == CODE_MISMATCH) {
		finding = findings_add(
		        out, SEVERITY_ERROR, "driver-library-mismatch",
		        "the driver's library %s (%s) does not fit its kernel module (%s): error 803",
		        driver->library, str_or(driver->release, "unknown release"),
		        str_or(kernel, "unknown release"));
		finding_fix(finding, "reboot, if the driver was upgraded; otherwise reinstall it");
	} else if (driver->code == CODE_NOT_READY) {
		finding = findings_add(
		        out, SEVERITY_ERROR, "driver-failed",
		        "the driver waits for a service that is not running (error 802)");
		finding_cure(finding, "sudo", "systemctl", "start", "nvidia-fabricmanager");
	} else {
		auto_free char *code = xasprintf("error %d", driver->code);
		finding = findings_add(out, SEVERITY_ERROR, "driver-failed",
		                       "the NVIDIA driver does not start: %s",
		                       str_or(driver->trouble, code));
		finding_fix(finding, "see what 'nvidia-smi' and 'sudo dmesg | grep NVRM' say");
	}
	if (driver->code == CODE_STUB || str_eq(finding->code, "compat-shadows-driver"))
		fix_by_library_path(finding, env, dir);
}

bool driver_wsl_finding(const struct driver *driver, const struct strlist *env,
                        const char *system_root, struct findings *out)
{
	auto_free char *dir = path_join(system_root, "usr/lib/wsl/lib");
	auto_free char *own = path_join(dir, "libcuda.so.1");
	/* Windows also offers the same library under drivers/, which containers use. */
	if (!path_exists(own) || driver->code == CODE_STUB ||
	    (driver->library &&
	     (path_same(driver->library, own) || strstr(driver->library, "/wsl/drivers/"))) ||
	    (!driver->library && driver->state != DRIVER_ABSENT))
		return false;
	auto_free char *quoted = str_shell_quote(dir);
	finding_fix_by_shell(
	        findings_add(out, driver->state == DRIVER_READY ? SEVERITY_WARNING : SEVERITY_ERROR,
	                     "wsl-driver-shadowed",
	                     "under WSL the driver is Windows' %s, but programs load %s", own,
	                     str_or(driver->library, "none")),
	        "export LD_LIBRARY_PATH=%s%s", quoted,
	        str_empty(env_get(env, "LD_LIBRARY_PATH")) ? "" : ":\"$LD_LIBRARY_PATH\"");
	return true;
}

void driver_findings(const struct driver *driver, const struct strlist *env, struct findings *out)
{
	const char *visible = env_get(env, "CUDA_VISIBLE_DEVICES");
	if (driver->state == DRIVER_BROKEN)
		explain_broken(driver, env, out);
	else if (driver->state == DRIVER_ABSENT)
		finding_fix(
		        findings_add(out, SEVERITY_NOTE, "no-driver",
		                     "there is no NVIDIA driver (libcuda.so.1 was not found)"),
		        "none is needed to build; to run, install the driver, or start the container with --gpus all");
	else if (driver->state == DRIVER_NO_GPU && visible)
		finding_fix_by_shell(
		        findings_add(out, SEVERITY_NOTE, "no-gpu",
		                     "no GPU is visible, with CUDA_VISIBLE_DEVICES='%s'", visible),
		        "unset CUDA_VISIBLE_DEVICES");
	else if (driver->state == DRIVER_NO_GPU)
		finding_fix(findings_add(out, SEVERITY_NOTE, "no-gpu",
		                         "the driver is installed, but no GPU is visible"),
		            "see what 'nvidia-smi' says; on a cluster, run on a node with a GPU");
}

void driver_stamp(struct strbuf *buf, const struct strlist *env)
{
	auto_free char *kernel = driver_kernel_release();
	const char *visible = env_get(env, "CUDA_VISIBLE_DEVICES");
	strbuf_printf(buf, "%s;%s%s;", str_or(kernel, ""), visible ? "=" : "", str_or(visible, ""));
	auto_strlist gpus = { 0 };
	path_list("/proc/driver/nvidia/gpus", &gpus);
	strlist_each (gpu, &gpus)
		strbuf_puts(buf, gpu);

	auto_strlist dirs = { 0 };
	strlist_words(&dirs, env_get(env, "LD_LIBRARY_PATH"), ":");
	strlist_words(
	        &dirs,
	        "/usr/lib/wsl/lib /usr/lib/x86_64-linux-gnu /usr/lib/aarch64-linux-gnu /usr/lib64 /usr/lib",
	        " ");
	strlist_each (dir, &dirs) {
		auto_free char *library = path_join(dir, "libcuda.so.1");
		if (path_exists(library)) {
			path_stamp(buf, library);
			break;
		}
	}
}
