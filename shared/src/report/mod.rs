//! Reports, and the only code that prints. A report is one typed value with three views.

mod catalogue;
mod console;
mod escape;
mod fit;
mod limit;
mod screen;
mod units;

pub use catalogue::explain;
pub use console::{Console, Display, Format};
pub use fit::{FitOptions, FitReport};

/// Its JSON view is its serialised form.
pub trait Report: serde::Serialize {
    fn draw(&self, screen: &mut screen::Screen);
    /// The header, then the rows.
    fn tsv(&self) -> Vec<Vec<String>>;
}

const SCHEMA: u32 = 1;
