#ifndef GUARDED
#endif
#ifdef GUARDED
second_group
#endif
