//! The GLSL and ESSL front end.
