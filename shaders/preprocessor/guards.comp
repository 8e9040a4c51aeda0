#version 450
// run: -E
// Only a guard around a whole file keeps it from being read again.
#extension GL_GOOGLE_include_directive : require
#include "include/guarded.h"
#include "include/guarded.h"
#include "include/guard-late.h"
#include "include/guard-late.h"
#include "include/guard-short.h"
#include "include/guard-short.h"
#include "include/guard-else.h"
#include "include/guard-else.h"
#include "include/guard-twice.h"
#include "include/guard-twice.h"
#undef GUARDED
#include "include/guarded.h"
