# shellcheck shell=sh disable=SC2154
# Written by cudaenv. Source it from any POSIX shell to use this toolkit.

# VALUES

# Hosts that share this root may have different compilers.
_cudaenv_own=$_cudaenv_root/hosts/$(uname -n 2>/dev/null || :)/$_cudaenv_name/compiler.sh
# shellcheck source=/dev/null
if [ -r "$_cudaenv_own" ]; then . "$_cudaenv_own"; fi

# Sets _cudaenv_list to $1, followed by the entries of $2 that belong to no other toolkit.
_cudaenv_path() {
	_cudaenv_list=$1
	_cudaenv_rest=${2:+$2:}
	while [ -n "$_cudaenv_rest" ]; do
		_cudaenv_entry=${_cudaenv_rest%%:*}
		_cudaenv_rest=${_cudaenv_rest#*:}
		case $_cudaenv_entry in
		*/compat | */compat/*) ;;
		'' | "$_cudaenv_home"/* | "$_cudaenv_root"/versions/* | "$_cudaenv_root"/shims) continue ;;
		/usr/local/cuda/* | /usr/local/cuda-[0-9]* | /opt/cuda/* | /opt/cuda-[0-9]*) continue ;;
		"${CUDA_HOME:-/}"/*) if [ -n "${CUDAENV_ACTIVE-}" ]; then continue; fi ;;
		esac
		_cudaenv_list=$_cudaenv_list:$_cudaenv_entry
	done
}

_cudaenv_path "$_cudaenv_home/bin:$_cudaenv_root/shims" "${PATH-}"
export PATH="$_cudaenv_list"
_cudaenv_path "$_cudaenv_home/lib64" "${LD_LIBRARY_PATH-}"
export LD_LIBRARY_PATH="$_cudaenv_list"
_cudaenv_path "$_cudaenv_home/lib64/pkgconfig" "${PKG_CONFIG_PATH-}"
export PKG_CONFIG_PATH="$_cudaenv_list"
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

if [ -n "$_cudaenv_cxx" ] && [ -x "$_cudaenv_cxx" ]; then
	export CUDAENV_FILE_CXX="$_cudaenv_cxx" CUDAHOSTCXX="$_cudaenv_cxx"
	if [ -n "$_cudaenv_ccbin" ]; then export NVCC_CCBIN="$_cudaenv_ccbin"; fi
	if [ -n "$_cudaenv_host_path" ]; then export CUDAENV_HOST_PATH="$_cudaenv_host_path"; fi
	if [ -n "$_cudaenv_flags" ]; then
		export NVCC_PREPEND_FLAGS="$_cudaenv_flags ${NVCC_PREPEND_FLAGS-}"
	fi
fi

unset -f _cudaenv_path
unset _cudaenv_name _cudaenv_home _cudaenv_root _cudaenv_own _cudaenv_list _cudaenv_rest
unset _cudaenv_entry _cudaenv_cxx _cudaenv_ccbin _cudaenv_host_path _cudaenv_flags
