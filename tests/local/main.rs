//! Tests of the binary that need no other program.
