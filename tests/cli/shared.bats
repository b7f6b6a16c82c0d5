#!/usr/bin/env bats
# Roots that an administrator keeps, and homes that several hosts share.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load ../lib/common
load ../lib/team

given_shared() {
	expect 0 admin install --profile minimal "$@"
	share_root
}

@test "under umask 077, everyone can read a root's toolkits and only its owner can write them" {
	expect 0 admin install 12.4.1 --with cudnn@8.9
	expect 0 admin global 12.4.1
	expect 0 admin modulefiles "$SCRATCH/site/modules"
	same "$(find "$SCRATCH/site" ! -type l \( ! -perm -o+r -o -perm /go+w -o -perm -u+x ! -perm -o+x \) \
		! -path '*/hosts/*' -printf '%m %p\n')" ""
}

@test "a user selects and validates a shared toolkit, and neither copies nor writes it" {
	given_shared 12.4.1
	same "$(installed)" 12.4.1
	expect 0 cudaenv global 12.4
	expect 0 cudaenv local 12.4
	expect 0 cudaenv check
	expect 0 cudaenv install
	contains "$out" "installed already"
	expect 0 cudaenv exec -- sh -c 'echo "$CUDA_HOME"'
	same "$out" "$SHARED/versions/12.4.1"
	expect 0 "$ROOT/shims/nvcc" --show
	same "${out%%$'\n'*}" "$SHARED/versions/12.4.1/bin/nvcc"
	same "$(. "$ROOT/env/12.4.1.sh" && echo "$CUDA_HOME")" "$SHARED/versions/12.4.1"
	same "$(find "$ROOT" -name 'libdevice*')" ""
	shared_is_untouched
}

@test "a library is added to a shared toolkit by links, and the toolkit is not fetched again" {
	given_shared 12.4.1
	serve "$TEST_FAKE_MIRROR"
	expect 0 cudaenv install 12.4.1 --with cudnn@8.9
	local own=$ROOT/versions/12.4.1+cudnn8.9.7
	same "$(<"$own/include/cudnn.h")" "8.9.7 for 12"
	contains "$(realpath "$own/nvvm/libdevice/libdevice.10.bc")" "$SHARED/"
	same "$(grep -c '\.tar\.xz' "$SERVER/log")" 3 # cuDNN needs cuBLAS and NVRTC
	expect 0 cudaenv verify
	expect 0 cudaenv uninstall 12.4.1+cudnn8.9.7
	expect 0 cudaenv gc
	expect 0 cudaenv check 12.4.1
	shared_is_untouched
}

@test "a component is added to a shared toolkit in the user's own root" {
	given_shared 12.4.1
	project . "version = 12.4" "components = cupti"
	expect 0 cudaenv install
	expect 0 cudaenv prefix
	same "$out" "$ROOT/versions/12.4.1"
	test -e "$out/extras/CUPTI/include/cupti.h"
	contains "$(realpath "$out/nvvm/libdevice/libdevice.10.bc")" "$SHARED/"
	shared_is_untouched
}

@test "a user cannot uninstall a shared toolkit" {
	given_shared 12.4.1
	expect 1 cudaenv uninstall 12.4.1
	contains "$err" "$SHARED"
	shared_is_untouched
}

@test "an add-on whose shared toolkit has gone fails validation, and can be repaired" {
	given_shared 12.4.1
	expect 0 cudaenv install 12.4.1 --with cudnn@8.9
	chmod -R u+w "$SHARED"
	rm -r "$SHARED"
	expect 3 cudaenv check 12.4.1+cudnn8.9.7
	expect 0 cudaenv verify --repair
	expect 0 cudaenv check 12.4.1+cudnn8.9.7
}

@test "hosts that share a home keep their own verdicts" {
	need_hosts
	given_shared 12.4.1
	expect 0 on_host login cudaenv exec 12.4 true
	fake_driver 12040 90:H100
	expect 0 on_host new cudaenv exec 12.4 true
	FAKE_CUDA=11080 expect 0 on_host old cudaenv exec 12.4 true
	contains "$err" "failed validation here"
	local pair
	for pair in login:compiled new:ran old:failed; do
		expect 0 on_host "${pair%:*}" cudaenv versions
		contains "$out" "${pair#*:}"
	done
	expect 0 on_host new cudaenv exec 12.4 true
	same "$err" ""
}

@test "hosts that share a home keep their own compilers" {
	need_hosts
	need g++-11
	given_shared 12.10.0
	CUDAENV_GCC=11 expect 0 on_host one cudaenv check 12.10
	expect 0 on_host two cudaenv check 12.10
	expect 0 on_host one sh -c '. "$0" && echo "${NVCC_CCBIN-default}"' "$ROOT/env/12.10.0.sh"
	same "$out" /usr/bin/g++-11
	expect 0 on_host two sh -c '. "$0" && echo "${NVCC_CCBIN-default}"' "$ROOT/env/12.10.0.sh"
	same "$out" default
}

@test "200 execs at once on a fresh host validate once" {
	given_shared 12.4.1
	fake_driver 12040 90:H100
	rm "$FAKE_LOG"
	CUDAENV_ROOT=$SCRATCH/alone expect 0 cudaenv exec 12.4 true
	local once
	once=$(wc -l <"$FAKE_LOG")
	rm "$FAKE_LOG"
	expect 0 xargs -P 200 -I{} cudaenv exec 12.4 sh -c 'echo "$CUDAENV_ACTIVE"' < <(seq 200)
	same "$(grep -cx 12.4.1 <<<"$out")" 200
	same "$(grep -c 'validating CUDA' <<<"$err")" 1
	same "$(wc -l <"$FAKE_LOG")" "$once"
	lacks "$err" warning
}

@test "a shim outlives the cudaenv that made it, and the next one renews it" {
	cp -R "$TEST_PREFIX" "$SCRATCH/old"
	echo older >>"$SCRATCH/old/libexec/cudaenv/cudaenv-shim"
	expect 0 "$SCRATCH/old/bin/cudaenv" install --profile minimal 12.4.1
	expect 0 "$SCRATCH/old/bin/cudaenv" global 12.4.1
	cmp "$ROOT/shims/nvcc" "$SCRATCH/old/libexec/cudaenv/cudaenv-shim"
	rm -r "$SCRATCH/old"
	expect 0 "$ROOT/shims/nvcc" --version
	contains "$out" V12.4.1
	expect 0 cudaenv check
	cmp "$ROOT/shims/nvcc" "$TEST_PREFIX/libexec/cudaenv/cudaenv-shim"
}
