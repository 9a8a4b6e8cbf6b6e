//! Removes secrets from a bundle's items and, with `--anonymize`, replaces names with pseudonyms.
//!
//! Each item is read twice. A `Scanner` first finds the secrets and names in all items. The `Scrubber` that it builds
//! then replaces them wherever they occur.

mod items;
mod scrubber;
#[cfg(test)]
mod tests;

pub use items::scrub_bundle;
pub use scrubber::as_text;
