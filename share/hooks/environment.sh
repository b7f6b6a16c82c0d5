# shellcheck shell=sh disable=SC2154
# Written by cudaenv. Source it from any POSIX shell to use this toolkit.

# VALUES

# Hosts that share this root may have different compilers.
_cudaenv_own=$_cudaenv_root/hosts/$(uname -n 2>/dev/null || :)/$_cudaenv_name/compiler.sh
# shellcheck source=/dev/null
if [ -r "$_cudaenv_own" ]; then . "$_cudaenv_own"; fi

if [ ! -x "$_cudaenv_home/bin/nvcc" ]; then
	echo "cudaenv: error: $_cudaenv_home/bin/nvcc cannot be executed; run 'cudaenv verify --repair'" >&2
fi

# Whether $1 is a directory of some toolkit. A compat directory is a driver, and stays.
_cudaenv_is_toolkits() {
	case $1 in
	*/compat | */compat/*) return 1 ;;
	"$_cudaenv_home"/* | "$_cudaenv_root"/versions/* | "$_cudaenv_root"/shims) return 0 ;;
	/usr/local/cuda/* | /usr/local/cuda-[0-9]* | /opt/cuda/* | /opt/cuda-[0-9]*) return 0 ;;
	"${CUDA_HOME:-/}"/*) if [ -n "${CUDAENV_ACTIVE-}" ]; then return 0; fi ;;
	*[Cc][Uu][Dd][Aa]*) ;;
	*) return 1 ;;
	esac
	# A site's toolkit, but not an environment that has other programs too.
	for _cudaenv_top in "${1%/bin}" "${1%/lib64*}" "${1%/lib}" "${1%/include*}" "${1%/targets/*}" "${1%/extras/*}"; do
		if [ "$_cudaenv_top" != "$1" ] && [ "$_cudaenv_top" != /usr/local ] && [ -e "$_cudaenv_top/bin/nvcc" ] &&
			[ ! -e "$_cudaenv_top/bin/sh" ] && [ ! -e "$_cudaenv_top/conda-meta" ]; then
			return 0
		fi
	done
	return 1
}

# Sets _cudaenv_list to $1, followed by the entries of $2 that belong to no toolkit. If there is a $3,
# it takes the place of those that do.
_cudaenv_path() {
	_cudaenv_list=$1
	_cudaenv_rest=${2:+$2:}
	while [ -n "$_cudaenv_rest" ]; do
		_cudaenv_entry=${_cudaenv_rest%%:*}
		_cudaenv_rest=${_cudaenv_rest#*:}
		if [ -z "$_cudaenv_entry" ] && [ -z "${3-}" ]; then continue; fi
		if _cudaenv_is_toolkits "$_cudaenv_entry"; then
			[ -n "${3-}" ] || continue
			case $_cudaenv_entry in */include/cccl) continue ;; esac
			case $_cudaenv_entry in */stubs*) _cudaenv_entry=$3/stubs ;; *) _cudaenv_entry=$3 ;; esac
			case :$_cudaenv_list: in *":$_cudaenv_entry:"*) continue ;; esac
		fi
		_cudaenv_list=$_cudaenv_list:$_cudaenv_entry
	done
}

_cudaenv_path "$_cudaenv_home/bin:$_cudaenv_root/shims" "${PATH-}"
export PATH="$_cudaenv_list"
_cudaenv_path "$_cudaenv_home/lib64" "${LD_LIBRARY_PATH-}"
export LD_LIBRARY_PATH="$_cudaenv_list"
_cudaenv_path "$_cudaenv_home/lib64/pkgconfig" "${PKG_CONFIG_PATH-}"
export PKG_CONFIG_PATH="$_cudaenv_list"
for _cudaenv_pair in LIBRARY_PATH/lib64 CPATH/include C_INCLUDE_PATH/include CPLUS_INCLUDE_PATH/include; do
	eval "_cudaenv_rest=\${${_cudaenv_pair%/*}-}"
	[ -n "$_cudaenv_rest" ] || continue
	_cudaenv_path '' "$_cudaenv_rest" "$_cudaenv_home/${_cudaenv_pair#*/}"
	export "${_cudaenv_pair%/*}=${_cudaenv_list#:}"
	[ -n "$_cudaenv_list" ] || unset "${_cudaenv_pair%/*}"
done
_cudaenv_path "$_cudaenv_cmake" "${CMAKE_PREFIX_PATH-}"
if [ -n "$_cudaenv_cmake" ]; then export CMAKE_PREFIX_PATH="$_cudaenv_list"; fi
if [ -n "$_cudaenv_cccl" ]; then
	export CPLUS_INCLUDE_PATH="${CPLUS_INCLUDE_PATH:+$CPLUS_INCLUDE_PATH:}$_cudaenv_cccl" CPATH="${CPATH:+$CPATH:}$_cudaenv_cccl"
fi
export CUDA_HOME="$_cudaenv_home" CUDA_PATH="$_cudaenv_home" CUDAToolkit_ROOT="$_cudaenv_home"
export CUDACXX="$_cudaenv_home/bin/nvcc"
export CUDAENV_VERSION="$_cudaenv_name" CUDAENV_ACTIVE="$_cudaenv_name"

# Take back the compiler that an earlier one of these files chose.
if [ -n "${CUDAENV_FILE_CXX-}" ]; then
	if [ "${CUDAHOSTCXX-}" = "$CUDAENV_FILE_CXX" ]; then unset CUDAHOSTCXX; fi
	if [ "${NVCC_CCBIN-}" = "$CUDAENV_FILE_CXX" ]; then unset NVCC_CCBIN; fi
	if [ -n "${NVCC_PREPEND_FLAGS-}" ]; then
		NVCC_PREPEND_FLAGS=${NVCC_PREPEND_FLAGS#"-ccbin=$CUDAENV_FILE_CXX "}
	fi
fi
unset CUDAENV_FILE_CXX CUDAENV_HOST_PATH

# Compiler caches do not see the variables that name a compiler. The user's own part of a value stays.
for _cudaenv_top in CCACHE_NAMESPACE SCCACHE_C_CUSTOM_CACHE_BUSTER; do
	eval "_cudaenv_rest=\${$_cudaenv_top-}"
	case $_cudaenv_rest in cudaenv-*) _cudaenv_rest= ;; *) _cudaenv_rest=${_cudaenv_rest%-cudaenv-*} ;; esac
	if [ -n "$_cudaenv_cache" ]; then _cudaenv_rest=${_cudaenv_rest:+$_cudaenv_rest-}$_cudaenv_cache; fi
	if [ -n "$_cudaenv_rest" ]; then export "$_cudaenv_top=$_cudaenv_rest"; else unset "$_cudaenv_top"; fi
done

if [ -n "$_cudaenv_cxx" ] && [ -x "$_cudaenv_cxx" ]; then
	export CUDAENV_FILE_CXX="$_cudaenv_cxx" CUDAHOSTCXX="$_cudaenv_cxx"
	case $_cudaenv_cxx in */compilers/gcc-*/bin/g++) command -v g++ >/dev/null || PATH=$PATH:${_cudaenv_cxx%/*} ;; esac
	if [ -n "$_cudaenv_ccbin" ]; then export NVCC_CCBIN="$_cudaenv_ccbin"; fi
	if [ -n "$_cudaenv_host_path" ]; then export CUDAENV_HOST_PATH="$_cudaenv_host_path"; fi
	if [ -n "$_cudaenv_flags" ]; then
		export NVCC_PREPEND_FLAGS="$_cudaenv_flags ${NVCC_PREPEND_FLAGS-}"
	fi
fi

unset -f _cudaenv_path _cudaenv_is_toolkits
unset _cudaenv_name _cudaenv_home _cudaenv_root _cudaenv_own _cudaenv_list _cudaenv_rest _cudaenv_cmake _cudaenv_cccl
unset _cudaenv_cache _cudaenv_top _cudaenv_pair _cudaenv_entry _cudaenv_cxx _cudaenv_ccbin _cudaenv_host_path _cudaenv_flags
