# The hook of cudaenv for fish. A prompt with nothing changed starts no process: it compares the
# directory, a few variables, and the files that the last choice depended on.

function _cudaenv_look
    set -g _cudaenv_now "$PWD|$PATH|$CUDAENV_VERSION|$CUDAENV_STATE|$CUDAENV_ROOT|$VIRTUAL_ENV|$CONDA_PREFIX|$LOADEDMODULES"
    for file in $_cudaenv_watch
        test -e $file; or continue
        set -a _cudaenv_now $file
        test -f $file -a -r $file; or continue
        # One read for each NUL, of which UTF-16 is full.
        set -l reads 0
        while test $reads -lt 2048; and read -lz -n 65537 text
            set -a _cudaenv_now "$text"
            set reads (math $reads + 1 + (string length -- "$text") / 32)
        end <$file
    end
end

# The argument is "announce" to say which toolkit is taken, or "warn" for warnings only.
function _cudaenv_sync --argument-names voice
    _cudaenv_look
    test "$_cudaenv_now" != "$_cudaenv_seen"; or _cudaenv_appeared; or return 0
    # In 'PATH=/usr/bin cudaenv current', the value is lent for one command, and to build on it would
    # make it permanent.
    for name in PATH LD_LIBRARY_PATH PKG_CONFIG_PATH LIBRARY_PATH CPATH CUDA_HOME CUDAENV_VERSION CUDAENV_ROOT
        set -ql $name; and return 0
    end
    status is-interactive; and not status is-command-substitution; or set voice silent
    $_cudaenv_program hook fish $voice "$_cudaenv_said" | source
    _cudaenv_look
    set -g _cudaenv_seen "$_cudaenv_now"
    return 0
end

# Also before each command, since direnv's handler of the prompt may come after ours.
function _cudaenv_prompt --on-event fish_prompt --on-event fish_preexec --on-variable PWD
    _cudaenv_sync announce
end

function cudaenv
    set -l result 0
    if contains -- "$argv[1]" shell use; and set -q argv[2]; and not contains -- --help $argv; and not contains -- -h $argv
        CUDAENV_SHELL=fish $_cudaenv_program $argv | source
        set result $pipestatus[1]
    else
        $_cudaenv_program $argv
        set result $status
    end
    _cudaenv_sync "after-$argv[1]"
    return $result
end

# cudaenv's answers define this anew, and _cudaenv_watch.
function _cudaenv_appeared
    false
end
set -g _cudaenv_seen
