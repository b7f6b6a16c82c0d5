#!/bin/sh
# The linker for the key 'legacy_code'; compilers find it through COMPILER_PATH. Old builds name CUDA's
# libraries before their objects, and today's linkers drop a library that nothing has needed so far.
# This one keeps CUDA's, adds the C++ library that nvcc's objects have come to need, and leaves the rest
# to the real linker.
links_cuda=false has_cxx_library=false
for argument; do
	shift
	case $argument in
	-lcuda | -lcudart | -lcublas | -lcufft | -lcurand | -lcusolver | -lcusparse | -lcudnn | -lnvrtc | -lnpp*)
		set -- "$@" --push-state --no-as-needed "$argument" --pop-state
		links_cuda=true
		continue
		;;
	-L*) if [ -e "${argument#-L}/libstdc++.so" ]; then has_cxx_library=true; fi ;;
	esac
	set -- "$@" "$argument"
done
if $links_cuda && $has_cxx_library; then set -- "$@" --push-state --as-needed -lstdc++ --pop-state; fi

set -f
IFS=:
for directory in ${COMPILER_PATH-} $PATH; do
	# That is this script, or the same of another installation.
	case $directory in */legacy-linker | */legacy-linker/) continue ;; esac
	if [ -x "$directory/ld" ]; then exec "$directory/ld" "$@"; fi
done
echo "cudaenv: error: there is no ld on PATH; install binutils" >&2
exit 127
