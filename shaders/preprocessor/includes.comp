#version 450
// run: -E -Iinclude
#extension GL_GOOGLE_include_directive : require
#include "include/once.h"
#include <once.h>
#include "include\outer.h"
#define NAME "include/../include/once.h"
#include NAME
back_at __LINE__
