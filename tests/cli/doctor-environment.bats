#!/usr/bin/env bats
# doctor's rules about variables, search paths and start-up files.

load ../lib/common
load ../lib/advice

setup() {
	enter_healthy
	OLD=$SCRATCH/cuda-11.8 NEAR=$SCRATCH/cuda-12.1
	system_toolkit "$OLD" 11 8
	system_toolkit "$NEAR" 12 1
}

@test "pin-not-installed" {
	project . 'version = 12.4' 'profile = minimal'
	finds error:pin-not-installed
	contains "$message" "$PWD/.cudaenv"
	eval "$fix"
	eval "$(cudaenv env)"
	quiet
}

@test "pin-invalid" {
	activate 12.4
	project . 'version = 12.4' 'arch = fast'
	finds error:pin-invalid
	contains "$message" ".cudaenv:2"
	project . 'version = 12.4'
	quiet
}

@test "runtime-only" {
	local usual=$SCRATCH/system/usr/local/cuda
	system_toolkit "$usual" 12 4
	quiet
	rm -r "${usual:?}/bin"
	finds warning:runtime-only
	CUDA_HOME=$usual finds warning:runtime-only
	same "$fix" "cudaenv install 12.4 && cudaenv global 12.4"
}

@test "cuda-home-invalid" {
	export PATH=$NEAR/bin:$PATH
	put ~/.zshrc "export CUDA_HOME=\"\$HOME/gone\""
	CUDA_HOME=~/gone finds error:cuda-home-invalid
	contains "$message" "(set at $HOME/.zshrc:1) is not a directory"
	CUDA_HOME=$NEAR/bin finds error:cuda-home-invalid
	contains "$message" "toolkit's bin"
	CUDA_HOME=:$NEAR finds error:cuda-home-invalid
	contains "$message" "is a list"
	export CUDA_PATH=$HOME
	finds error:cuda-home-invalid
	cured
}

@test "mixed-toolkits: the variables" {
	local name
	export PATH=$NEAR/bin:$PATH
	for name in CUDA_HOME CUDA_PATH CUDAToolkit_ROOT CUDA_ROOT; do
		export "$name=$OLD"
		finds error:mixed-toolkits
		contains "$message" "$name gives the directory of CUDA 11.8 ($OLD), but PATH gives CUDA 12.1"
		cured
	done
	export CUDACXX=$OLD/bin/nvcc
	finds error:mixed-toolkits
	cured
	ln -s "$NEAR" "$SCRATCH/alias"
	CUDA_HOME=$SCRATCH/alias/ quiet
}

@test "mixed-toolkits: nvcc and ptxas" {
	activate 12.4
	export PATH=$OLD/bin:$PATH
	finds error:mixed-toolkits
	cured
	rm "$NEAR/bin/nvcc"
	export PATH=$NEAR/bin:$PATH
	finds warning:mixed-toolkits
	contains "$message" "the ptxas of CUDA 12.1"
	cured
}

@test "mixed-toolkits: the libraries" {
	export PATH=$NEAR/bin:$PATH
	LD_LIBRARY_PATH=$OLD/lib64:$NEAR/lib64:$LD_LIBRARY_PATH quiet
	export LD_LIBRARY_PATH=$OLD/lib64:$LD_LIBRARY_PATH
	finds warning:mixed-toolkits
	cured
}

@test "rc-file-override: a line after the hook" {
	local hook='eval "$(cudaenv init bash)"' line="export PATH=$OLD/bin\${PATH:+:\${PATH}}"
	activate 12.4
	put ~/.bashrc "$line" "$hook" "# $line" 'export PATH=$HOME/bin:/usr/bin:$CUDA_HOME/bin:$PATH'
	quiet
	put ~/.bashrc "$hook" 'if true; then' "  $line" 'fi'
	finds warning:rc-file-override
	contains "$message" "$HOME/.bashrc:3, after the hook,"
	cured
	bash -n ~/.bashrc
	put ~/.config/fish/config.fish 'cudaenv init fish | source' "set -gx CUDA_HOME $OLD"
	finds warning:rc-file-override
}

@test "rc-file-override: a line that is in effect" {
	activate 12.4
	put ~/.profile "export CUDA_HOME=$NEAR"
	quiet
	CUDA_HOME=$NEAR finds "warning:mixed-toolkits warning:rc-file-override"
	contains "$message" "(set at $HOME/.profile:1)"
	put ~/.profile 'export CUDAENV_VERSION=12.4'
	export CUDAENV_VERSION=12.4
	quiet
	project . 12.1
	finds warning:rc-file-override
	contains "$message" "$PWD/.cudaenv"
}

@test "hook-missing" {
	given 12.4
	project . 12.4
	PATH=$OLD/bin:$PATH CUDA_HOME=$OLD finds warning:hook-missing
	contains "$message" "nvcc is $OLD/bin/nvcc"
	PATH=$ROOT/shims:$PATH finds note:hook-missing
	PATH=$ROOT/versions/12.4.1/bin:$PATH quiet
	expect 0 cudaenv exec cudaenv doctor
	contains "$out" "no problem found"
	expect 0 bash -c "$fix; cudaenv doctor"
	contains "$out" "no problem found"
	finds warning:hook-missing
	contains "$message" "has not run $HOME/.bashrc:1"
}
