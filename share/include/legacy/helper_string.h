/* cudaenv's version of the header with which NVIDIA's samples read their command line. An option
 * is written -name, --name or -name=value, in either case. */
#ifndef CUDAENV_HELPER_STRING_H
#define CUDAENV_HELPER_STRING_H

#include <fstream>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <string>
#include <strings.h>

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

/* The value of the last option with that name: "" if it has no value, NULL if it is absent.
 * Callers write the name both as "size" and as "size=". */
inline const char *cudaenv_option(int argc, const char **argv, const char *name)
{
	size_t length = strcspn(name, "=");
	for (int i = argc - 1; i > 0; i--) {
		const char *word = argv[i] + strspn(argv[i], "-");
		if (strcspn(word, "=") == length && !strncasecmp(word, name, length))
			return word[length] ? word + length + 1 : "";
	}
	return NULL;
}

inline bool checkCmdLineFlag(int argc, const char **argv, const char *name)
{
	return cudaenv_option(argc, argv, name) != NULL;
}

inline int getCmdLineArgumentInt(int argc, const char **argv, const char *name)
{
	const char *value = cudaenv_option(argc, argv, name);
	return value ? atoi(value) : 0;
}

inline float getCmdLineArgumentFloat(int argc, const char **argv, const char *name)
{
	const char *value = cudaenv_option(argc, argv, name);
	return value ? (float)atof(value) : 0;
}

inline bool getCmdLineArgumentString(int argc, const char **argv, const char *name, char **value)
{
	*value = const_cast<char *>(cudaenv_option(argc, argv, name));
	return *value != NULL;
}

#endif
