//! Merges units, matches stages, and assigns bindings and locations.
