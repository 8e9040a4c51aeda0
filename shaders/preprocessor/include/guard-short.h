#ifndef GUARDED
#endif
after
