// a
println!("cargo:rustc-link-lib=static=cublas");
b.cuda(true).flag("-arch=sm_61").include("/usr/local/cuda/include");
