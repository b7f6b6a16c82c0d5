
module-whatis "CUDA toolkit $toolkit"
proc ModulesHelp {} {
	puts stderr "The CUDA toolkit $::toolkit. 'cudaenv check' proves it on this host."
}

if {[module-info mode load]} {
	if {![file exists $home/bin/nvcc]} {
		error "CUDA $toolkit is not on this host; its owner can run 'cudaenv modulefiles' again"
	}
	# Lmod replaces a module of the same name by itself.
	if {![catch {module-info loaded cuda} others]} {
		foreach other $others { module unload $other }
	}
}

# pushenv restores the earlier value on unloading. Environment Modules has it from 5.1.
set assign [expr {[llength [info commands pushenv]] ? "pushenv" : "setenv"}]
