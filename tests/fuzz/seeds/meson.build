project('x', 'cuda')
if get_option('a')
d = dependency('cuda', version: '>=12', modules: ['cublas',
 'nvrtc'])
else
args = ['-arch=sm_61']
endif
