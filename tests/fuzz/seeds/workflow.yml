jobs:
  a: &x
    container: nvidia/cuda:12.4.1-devel
    strategy: {matrix: {cuda: ["11.8", 12.1], exclude: [{cuda: 10.2}]}}
  b: *x
