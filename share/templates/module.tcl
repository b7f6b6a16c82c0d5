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
	# Environment Modules can list them from 4.1. Before that, the conflict asks for a switch.
	if {![catch {module-info loaded cuda} others]} {
		foreach other $others { module unload $other }
	}
}
conflict cuda

# pushenv, which came in 5.1, restores the earlier value on unloading.
set assign [expr {[llength [info commands pushenv]] ? "pushenv" : "setenv"}]
