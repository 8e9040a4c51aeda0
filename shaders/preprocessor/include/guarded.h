// A comment may come first.
#ifndef GUARDED
#define GUARDED
#ifdef OTHER
#else
guarded
#endif
#endif // GUARDED
/* And last. */
