#ifndef GUARDED
#else
otherwise
#endif
