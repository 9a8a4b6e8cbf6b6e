//! What goes into a bundle, and what is kept out of it.
