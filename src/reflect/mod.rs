//! A program's interface as data.
