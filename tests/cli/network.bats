#!/usr/bin/env bats
# A server that misbehaves, on loopback.

load ../lib/common

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	serve "$TEST_FAKE_MIRROR"
}

fault() {
	echo "$*" >>"$SERVER/faults"
}

# The Range header of each request for the compiler's archive.
ranges() {
	awk '/cuda_nvcc-/ { printf "%s ", $2 }' "$SERVER/log"
}

nothing_published() {
	absent "$ROOT/versions"
	absent "$ROOT/store"
}

make_certificate() {
	openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
		-keyout key.pem -out cert.pem 2>/dev/null
	cat key.pem cert.pem >both.pem
}

@test "a dropped stream resumes within the run" {
	fault cuda_nvcc- 2 drop 50000
	given 12.4.1
	same "$(ranges)" "- bytes=50000- bytes=100000- "
	cudaenv verify
}

@test "a dropped stream resumes in the next run" {
	fault cuda_nvcc- 1 drop 50000
	fault cuda_nvcc- 1 status 404
	expect 1 cudaenv install 12.4.1 --profile minimal
	contains "$err" "answered 404"
	nothing_published
	given 12.4.1
	same "$(ranges)" "- bytes=50000- bytes=50000- "
	same "$(ls "$ROOT/downloads")" ""
}

@test "a damaged partial download is fetched again" {
	fault cuda_nvcc- 1 drop 50000
	fault cuda_nvcc- 1 status 404
	expect 1 cudaenv install 12.4.1
	printf XXXX | dd of="$(find "$ROOT/downloads" -size 50000c)" bs=1 seek=999 conv=notrunc 2>/dev/null
	given 12.4.1
	contains "$err" "fetching it again"
}

@test "a 416 for a partial download starts it anew" {
	fault cuda_nvcc- 1 drop 50000
	fault cuda_nvcc- 1 status 404
	fault cuda_nvcc- 1 status 416
	expect 1 cudaenv install 12.4.1
	given 12.4.1
	same "$(ranges)" "- bytes=50000- bytes=50000- - "
}

@test "a server that ignores Range still serves; one that answers another range does not" {
	fault cuda_nvcc- 1 drop 50000
	fault cuda_nvcc- 1 no-range
	given 12.4.1
	cudaenv verify
	fault cuda_nvcc-linux-x86_64-12.1 1 drop 50001
	fault cuda_nvcc-linux-x86_64-12.1 1 bad-range
	expect 1 cudaenv install 12.1.1
	contains "$err" "resumed at the wrong place"
}

@test "5xx and 429 are tried again, a bounded number of times" {
	fault redistrib_12.4.1 2 status 503
	given 12.4.1
	fault cuda_nvcc-linux-x86_64-12.1 99 status 500
	expect 1 cudaenv install 12.1.1
	contains "$err" "answered 500"
	same "$(grep -c cuda_nvcc-linux-x86_64-12.1 "$SERVER/log")" 5
}

@test "Retry-After is obeyed" {
	fault cuda_nvcc- 1 retry-after 60
	cudaenv install 12.4.1 2>waiting 3>&- &
	await grep -q "answered 429" waiting
	sleep 1 # Several times the pause that cudaenv would have chosen itself.
	kill $!
	wait $! || :
	same "$(ranges)" "- "
}

@test "a stall is given up and resumed" {
	fault cuda_nvcc- 1 stall 1
	CUDAENV_TIMEOUT=1 given 12.4.1
	same "$(ranges)" "- bytes=1- "
}

@test "a redirect to another host is followed, without the login" {
	local first=$SERVER first_url=$URL
	serve "$TEST_FAKE_MIRROR"
	echo "cuda_nvcc- 9 redirect ${URL/127.0.0.1/localhost}" >"$first/faults"
	CUDAENV_MIRROR=$first_url given 12.4.1
	same "$(ranges)" "- "
	echo "cuda_nvcc- 9 auth me:secret" >"$SERVER/faults"
	CUDAENV_MIRROR=${first_url/\/\////me:secret@} expect 1 cudaenv install 12.1.1
	contains "$err" "answered 401"
}

@test "a login page is not taken for a manifest or a list" {
	fault /cuda/redist/ 99 login
	expect 1 cudaenv install 12.4.1
	contains "$err" "web page in place of redistrib_12.4.1.json"
	expect 1 cudaenv install 12.4
	contains "$err" "lists no CUDA release"
}

@test "a body longer than its stated size is refused" {
	fault cuda_nvcc- 9 long
	expect 1 cudaenv install 12.4.1
	contains "$err" "longer than"
	nothing_published
}

@test "a bad certificate is refused, and curl's variables name a good one" {
	make_certificate
	serve "$TEST_FAKE_MIRROR" --cert both.pem
	export CUDAENV_MIRROR=${URL/http/https}
	unset CURL_CA_BUNDLE SSL_CERT_FILE
	expect 1 cudaenv install 12.4
	contains "$err" CURL_CA_BUNDLE
	CURL_CA_BUNDLE=cert.pem given 12.4
	SSL_CERT_FILE=cert.pem given 12.1
}

@test "a redirect from https to http is refused" {
	local plain=$URL plain_log=$SERVER/log
	make_certificate
	serve "$TEST_FAKE_MIRROR" --cert both.pem
	fault cuda_nvcc- 9 redirect "$plain"
	CURL_CA_BUNDLE=cert.pem CUDAENV_MIRROR=${URL/http/https} expect 1 cudaenv install 12.4.1
	contains "$err" "refusing a redirect from https to http"
	absent "$plain_log"
}

@test "a login works from .netrc or the address, and is never shown or stored" {
	fault / 999 auth me:secret
	expect 1 cudaenv install 12.4
	contains "$err" .netrc
	CUDAENV_MIRROR=${URL/\/\////me:secret@} expect 1 cudaenv install 12.7
	contains "$err" "$URL has no CUDA 12.7"
	project . 12.4
	CUDAENV_MIRROR=${URL/\/\////me:secret@} expect 0 sh -c 'cudaenv install --json && cudaenv lock'
	lacks "$out$err$(grep -rl secret "$ROOT" . || :)" secret
	echo "machine 127.0.0.1 login me password secret" >~/.netrc
	given 12.1
}

@test "the proxy variables are obeyed" {
	local closed
	closed=$(closed_port)
	no_proxy='' NO_PROXY='' http_proxy=$URL CUDAENV_MIRROR=$closed expect 1 cudaenv install 12.4.1
	contains "$(<"$SERVER/log")" "$closed/cuda/redist/redistrib_12.4.1.json"
}

@test "an interrupted install ends, and keeps what it downloaded" {
	fault cuda_nvcc- 1 stall 50000
	# A background job would inherit an ignored SIGINT.
	python3 -c 'import os, signal; signal.signal(2, signal.SIG_DFL); os.execvp("cudaenv", ["cudaenv", "install", "12.4.1"])' 3>&- &
	partly_there() { [[ -n $(find "$ROOT/downloads" -size 50000c 2>/dev/null) ]]; }
	await partly_there
	kill -INT $!
	local status=0
	wait $! || status=$?
	same "$status" 130
	given 12.4.1
	same "$(ranges)" "- bytes=50000- "
}
