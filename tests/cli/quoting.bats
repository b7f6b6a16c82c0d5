#!/usr/bin/env bats
# Any path stays text, in every format and through every real shell.

load ../lib/common

@test "any value survives each shell" {
	need zsh fish tcsh
	given 12.4
	cat >survive.py <<-'EOF'
		import os, random, subprocess
		readers = {
		    "sh": [[shell, "-c", 'eval "$(cat code)"; printenv PKG_CONFIG_PATH'] for shell in ("sh", "bash", "zsh")],
		    "fish": [["fish", "-c", "source code; printenv PKG_CONFIG_PATH"]],
		    "csh": [["tcsh", "-fc", "source code; printenv PKG_CONFIG_PATH"]],
		}
		pieces = [*" \t\n'\"\\$`*?[]{}()<>|&;#~!%^=é", "$(touch ran)", "`touch ran`", "!!", "\\\n", "a"]
		random.seed(1)
		for _ in range(40):
		    value = "/" + "".join(random.choices(pieces, k=random.randint(1, 25)))
		    for name, commands in readers.items():
		        with open("code", "w") as code:
		            subprocess.run(["cudaenv", "env", "12.4", "--format", name], stdout=code, check=True,
		                           env={**os.environ, "PKG_CONFIG_PATH": value})
		        for command in commands:
		            got = subprocess.run(command, capture_output=True, text=True)
		            assert got.stdout.endswith(f"/pkgconfig:{value}\n") and not got.stderr, (command[0], value, got)
	EOF
	mkdir -p ~/.local/share/fish/generated_completions
	python3 survive.py
	absent ran
}

@test "an untidy root works through the hook, the environment file, JSON and dotenv" {
	need zsh fish
	export CUDAENV_ROOT=$SCRATCH/$'a b\'"$(touch ran)*\nc'
	local home=$CUDAENV_ROOT/versions/12.4.1 shell
	given 12.4
	project "$CUDAENV_ROOT/project" 12.4
	cd "$CUDAENV_ROOT/project"
	for shell in bash zsh; do same "$($shell -c "eval \"\$(cudaenv init $shell)\"; printenv CUDA_HOME")" "$home"; done
	same "$(fish -c 'cudaenv init fish | source; printenv CUDA_HOME')" "$home"
	same "$(sh -c '. "$CUDAENV_ROOT/env/12.4.1.sh"; command -v nvcc')" "$home/bin/nvcc"
	expect 0 cudaenv env --format json
	same "$(json "j['CUDA_HOME']")" "$home"
	expect 0 cudaenv env --format dotenv
	contains "$out" "CUDA_HOME=\"$SCRATCH/a b'\\\"\\\$(touch ran)*\\nc/versions/12.4.1\""
	same "$(find "$SCRATCH" -name ran)" ""
}

@test "tcsh takes the environment through eval" {
	need tcsh
	export CUDAENV_ROOT="$SCRATCH/a  b*!"
	given 12.4
	same "$(tcsh -fc 'eval "`cudaenv env 12.4 --format csh`"; printenv CUDA_HOME')" "$CUDAENV_ROOT/versions/12.4.1"
}
