before
#ifndef GUARDED
#endif
