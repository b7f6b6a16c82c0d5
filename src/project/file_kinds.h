/* file_kinds.h - the one table of the files that are read. A new build system is one row here, and
 * one file with its reader.
 *
 * The includer defines KIND(reader, pass, deepest, marks, patterns):
 *
 *   reader    the function, of the type in reader.h
 *   pass      when it is read: see listing.h
 *   deepest   how many directories below the build's own such a file still counts
 *   marks     the names of the files that make a directory the start of a build
 *   patterns  for the further files that it reads; one with a slash is for the whole name
 *
 * The first row that matches a file counts. */
#pragma once

// clang-format off
#define FILE_KINDS(KIND) \
	KIND(read_source, PASS_CUDA, ANY_DEPTH, "", "*.cu *.cuh") \
	KIND(read_source, PASS_SOURCE, ANY_DEPTH, "", "*.h *.cpp *.c *.hpp *.cc *.cxx *.hxx *.inl") \
	KIND(read_setup_py, PASS_BUILD, 3, "setup.py", "") \
	KIND(read_python_script, PASS_SOURCE, 3, "", "*.py") \
	KIND(read_make, PASS_BUILD, ANY_DEPTH, "Makefile makefile GNUmakefile", "Makefile.* *.mk *.make") \
	KIND(read_cmake, PASS_BUILD, ANY_DEPTH, "CMakeLists.txt", "*.cmake") \
	KIND(read_meson, PASS_BUILD, ANY_DEPTH, "meson.build", "") \
	KIND(read_shell, PASS_BUILD, 1, "configure.ac", "configure.in build*.sh make*.sh compile*.sh") \
	KIND(read_cargo, PASS_BUILD, 3, "Cargo.toml", "build.rs") \
	KIND(read_go, PASS_SOURCE, ANY_DEPTH, "go.mod", "*.go") \
	KIND(read_dockerfile, PASS_TESTED, 3, "", "Dockerfile* *.Dockerfile *.dockerfile Containerfile*") \
	KIND(read_dev_container, PASS_TESTED, 2, "", "devcontainer.json .devcontainer.json") \
	KIND(read_workflow, PASS_TESTED, 2, "", ".github/workflows/*.y*ml .gitlab-ci.yml .circleci/config.yml azure-pipelines.yml") \
	KIND(read_conda_environment, PASS_TESTED, 1, "", "environment*.y*ml env.y*ml conda*.y*ml") \
	KIND(read_pixi, PASS_TESTED, 0, "", "pixi.toml") \
	KIND(read_readme, PASS_TESTED, 0, "", "README README.* readme.* Readme.*") \
	KIND(read_requirements, PASS_TESTED, 1, "", "requirements/*.txt requirements/*.in") \
	KIND(read_requirements, PASS_TESTED, 0, "", "requirements*.txt requirements*.in") \
	KIND(read_pyproject, PASS_TESTED, 0, "", "pyproject.toml") \
	KIND(read_python_lock, PASS_TESTED, 0, "", "uv.lock poetry.lock")
// clang-format on

#define MARKS_OF_KIND(reader, pass, deepest, marks, patterns) marks " "
/* The marks of all rows, separated by blanks. */
#define BUILD_MARKS FILE_KINDS(MARKS_OF_KIND)
