#include "activate/dialect.h"
#include "base/fs.h"
#include "commands/command.h"
#include "commands/hook.h"

#include <time.h>

static const struct shell {
	const char *name, *hook, *completion;
	const char *assignment;     /* of a variable that is not exported, up to its value */
	const char *before, *after; /* the rc line, around the command */
} shells[] = {
	{ "bash", "hooks/bash.sh", "completions/cudaenv.bash", "_cudaenv_program=", "eval \"$(",
	  ")\"" },
	{ "zsh", "hooks/zsh.zsh", "completions/_cudaenv", "_cudaenv_program=", "eval \"$(", ")\"" },
	{ "fish", "hooks/fish.fish", "completions/cudaenv.fish", "set -g _cudaenv_program ", "",
	  " | source" },
};

static char *rc_file(const struct shell *shell)
{
	const char *home = home_directory();
	if (str_eq(shell->name, "fish")) {
		auto_free char *config = xdg_directory("XDG_CONFIG_HOME", ".config");
		return config ? path_join(config, "fish/config.fish") : NULL;
	}
	if (str_eq(shell->name, "zsh"))
		home = str_or(getenv("ZDOTDIR"), home);
	return home ? xasprintf("%s/.%src", home, shell->name) : NULL;
}

static bool has_hook_line(const char *text)
{
	auto_strlist lines = { 0 };
	strlist_words(&lines, text, "\n");
	for (size_t i = 0; i < lines.count; i++)
		if (*str_trim(lines.items[i]) != '#' &&
		    str_matches("*cudaenv?init* *cudaenv??init*", lines.items[i]))
			return true;
	return false;
}

/* Appended, so that a linked or shared rc file stays what it is. The line has the program's whole
 * path, since PATH may not have it yet when the rc file is read. */
static bool install(const struct shell *shell, const char *program, struct error *err)
{
	auto_free char *path = rc_file(shell);
	if (!path)
		return error_set(err, "there is no home directory for an rc file");
	auto_free char *old = fs_read_text(path, 16 << 20);
	if (has_hook_line(old)) {
		report(REPORT_INFO, "%s has the hook already", path);
		return true;
	}
	auto_free char *dir = path_parent(path);
	auto_free char *line =
	        xasprintf("%s%s%s init %s%s\n", str_empty(old) || str_ends(old, "\n") ? "" : "\n",
	                  shell->before, program, shell->name, shell->after);
	if (!fs_mkdirs(dir, err))
		return false;
	auto_close int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
	if (fd < 0 || !fs_write_all(fd, line, strlen(line))) {
		error_errno(err, "cannot write '%s'", path);
		error_hint(err, "add this line yourself: %s", str_trim(line));
		err->hint_is_verbatim = true;
		return false;
	}
	report(REPORT_INFO, "added the hook to %s; new shells will have it", path);
	return true;
}

/* The hook's first answer, which saves bash a second process at each start. It holds only for the
 * shell that ran us, as it is in this second: output that was kept for later asks afresh. */
static char *bash_head_start(struct context *context)
{
	static const char *const inputs[] = { "PWD",          "PATH",          "LD_LIBRARY_PATH",
		                              "CUDAENV_ROOT", "CUDAENV_STATE", "CUDAENV_VERSION",
		                              "LOADEDMODULES" };
	struct stat st;
	auto_free char *code = fstat(STDOUT_FILENO, &st) == 0 && S_ISFIFO(st.st_mode)
	                               ? hook_quiet_code(context)
	                               : NULL;
	struct strbuf text = { 0 };
	if (!code)
		return NULL;
	strbuf_printf(&text, "if [[ $BASHPID == %ld && ${EPOCHSECONDS-} == %lld", (long)getppid(),
	              (long long)time(NULL));
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
		auto_free char *quoted = str_shell_quote(str_or(getenv(inputs[i]), ""));
		strbuf_printf(&text, " && ${%s-} == %s", inputs[i], quoted);
	}
	strbuf_printf(&text, " ]]; then\n%s_cudaenv_settle\nelse\n_cudaenv_sync warn\nfi\n", code);
	return strbuf_detach(&text);
}

static enum status run(struct invocation *call, struct error *err)
{
	if (!call->arguments.count && !option(call, "install") && ui_is_terminal()) {
		usage_error(call, err,
		            "'init' prints the hook for a shell; a project needs no such step");
		error_hint(
		        err,
		        "run 'cudaenv install' in a project, or 'cudaenv init --install' for the hook");
		return STATUS_USAGE;
	}
	const char *name = str_or(argument(call, 0), path_base(str_or(getenv("SHELL"), "")));
	const struct shell *shell = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(shells); i++)
		if (str_eq(shells[i].name, name))
			shell = &shells[i];
	if (!shell) {
		usage_error(call, err, "there is no hook for '%s'", name);
		error_hint(
		        err,
		        "name bash, zsh or fish; in other shells, use 'cudaenv env' or 'cudaenv exec'");
		return STATUS_USAGE;
	}

	auto_free char *self = path_self();
	auto_free char *program = dialect_named(shell->name)->quote(self);
	if (option(call, "install"))
		return status_of(install(shell, program, err));
	auto_free char *start = str_eq(name, "bash") ? bash_head_start(&call->context) : NULL;
	printf("%s%s\n%s%s%s", shell->assignment, program, asset_text(shell->completion),
	       asset_text(shell->hook), str_or(start, "_cudaenv_sync warn\n"));
	return STATUS_DONE;
}

const struct command init_command = {
	.name = "init",
	.usage = "bash|zsh|fish [--install]",
	.summary = "Print the hook that makes a shell follow projects",
	.details =
	        "Put eval \"$(cudaenv init bash)\" at the end of ~/.bashrc, the same with zsh in ~/.zshrc, or 'cudaenv init fish | source' in config.fish. It also sets up completion.",
	.options =
	        (const struct command_option[]){
	                { "install", NULL,
	                  "add that line to the shell's rc file, unless it is there" },
	                { 0 } },
	.most = 1,
	.completes = ARGUMENTS_SHELLS,
	.no_settings = true,
	.run = run,
};
