//! What both checkers share.
