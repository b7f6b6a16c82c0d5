# Completion for fish. The candidates come from cudaenv's own table of commands.
function _cudaenv_complete
    set -l program cudaenv
    set -q _cudaenv_program; and set program $_cudaenv_program
    set -l word (commandline -ct)
    set -l found (command $program complete (commandline -opc)[2..] "$word")
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$word"
    end
end
complete -e -c cudaenv
complete -c cudaenv -f -k -a '(_cudaenv_complete)'
