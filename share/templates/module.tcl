set toolkit {@NAME@}
set home {@VALUE@}

module-whatis "CUDA toolkit $toolkit"
proc ModulesHelp {} {
	puts stderr "The CUDA toolkit $::toolkit. 'cudaenv check' proves it on this host."
}

if {[module-info mode load]} {
	if {![file exists $home/bin/nvcc]} {
		error "CUDA $toolkit is not on this host; its owner can run 'cudaenv modulefiles' again"
	}
	foreach other [module-info loaded cuda] { module unload $other }
}
conflict cuda

# Like setenv, but unloading restores the earlier value. pushenv loses it when modules are swapped,
# and the next module would still see any value but an empty one that an unloading setenv is given.
proc assign {name value} {
	set saved __CUDAENV_SAVED_$name
	if {![module-info mode remove]} {
		if {[module-info mode load] && [getenv $name {}] ne {}} { setenv $saved [getenv $name] }
		setenv $name $value
	} elseif {[getenv $saved {}] ne {}} {
		unsetenv $name [getenv $saved]
		setenv $saved {}
	} else {
		setenv $name {}
	}
}
