# shellcheck shell=bash
# What the GPU scripts share: a scratch root, and checks that report and go on.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CUDAENV_ROOT=$scratch/root
cd "$scratch" || exit
passed=0 failed=0

# verify WHAT GOT WANTED
verify() {
	if [[ $2 == "$3" ]]; then
		echo "ok: $1: $2"
		passed=$((passed + 1))
	else
		echo "NOT OK: $1: got '$2', wanted '$3'"
		failed=$((failed + 1))
	fi
}

# checked EXPRESSION ARGUMENT...: the status of 'cudaenv check', and Python of its JSON as `j`.
checked() {
	local status=0
	cudaenv check --json "${@:2}" >check.json || status=$?
	python3 -c "import json; j = json.load(open('check.json')); print($status, $1)"
}

finish() {
	echo "$passed passed, $failed failed"
	exit $((failed > 0))
}
