/* libshaderc has a header of this name. shaderproof declares everything in one file. */
#include "shaderc.h"
