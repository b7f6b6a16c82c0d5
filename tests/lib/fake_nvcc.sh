#!/bin/sh
# The nvcc of a fake toolkit: it compiles nothing, and "links" a script that answers as the test
# program would. fake_mirror.py fills in @RELEASE@ and @TARGETS@.
#   FAKE_NVCC_ERROR   makes every compilation fail with this text
#   FAKE_GNU_VERSION  the gcc that it says it is set up for, as in 120200
#   FAKE_GPUS         as for libcuda.c; FAKE_RUN and FAKE_PTX replace "right" for each GPU
release=@RELEASE@
targets="@TARGETS@"
minor=${release#*.}
number=$((${release%%.*} * 1000 + ${minor%%.*} * 10))

case $1 in
--version) echo "Cuda compilation tools, release ${release%.*}, V$release" && exit ;;
--list-gpu-code) for sm in $targets; do echo "sm_$sm"; done && exit ;;
--show) echo "${0%.real}" && exec env ;;
--exit) exit "$2" ;;
esac

echo "$release $*" >>"${FAKE_LOG:-/dev/null}"
[ -z "${FAKE_GNU_VERSION-}" ] || echo "#\$ cudafe++ --gnu_version=$FAKE_GNU_VERSION --display_error_number" >&2
if [ -n "${FAKE_NVCC_ERROR-}" ]; then
	printf 'nvcc warning : something harmless\n%s\n1 error detected\n' "$FAKE_NVCC_ERROR" >&2
	exit 1
fi
while [ $# -gt 1 ] && [ "$1" != -o ]; do shift; done
[ "$1" = -o ] || exit 1
cat >"$2" <<EOF
#!/bin/sh
printf 'compiler\t$release\nheader\t$number\nruntime\t$number\n'
printf 'library\t%s\n' "\${FAKE_RUNTIME:-\$CUDA_HOME/lib64/libcudart.so}"
[ "\$1" = run ] || exit 0
echo "run" >>"\${FAKE_LOG:-/dev/null}"
outcome=\${FAKE_RUN:-right}
[ -z "\${CUDA_FORCE_PTX_JIT-}" ] || outcome=\${FAKE_PTX:-right}
index=0
for _ in \$(echo "\$FAKE_GPUS" | tr ', ' ' _'); do
	printf "gpu\t\$index\t\$outcome\n"
	index=\$((index + 1))
done
EOF
chmod +x "$2"
