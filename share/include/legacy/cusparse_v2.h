/* The toolkit's header of this name would include the cusparse.h beside it, and miss cudaenv's. */
#include <cusparse.h>
