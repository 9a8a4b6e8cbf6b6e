//! Applications as they ended, and their attempts.
