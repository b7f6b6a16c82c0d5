local toolkit = "@NAME@"
local home = "@VALUE@"

whatis("CUDA toolkit " .. toolkit)
help("The CUDA toolkit " .. toolkit .. ". 'cudaenv check' proves it on this host.")

if mode() == "load" and not isFile(home .. "/bin/nvcc") then
	LmodError("CUDA " .. toolkit .. " is not on this host; its owner can run 'cudaenv modulefiles' again")
end
