#include "inner.h"
outer_at __LINE__
