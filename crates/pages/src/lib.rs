//! HTML rendering for phylocast: reports, their plots, and the console. Contains no HTTP or SQL
//! code.
//!
//! Pages are rendered from the core's types. An imported model's report is untrusted, so no number
//! in it may cause a panic or unbounded output, and all of its text is escaped.

pub mod console;
mod format;
mod html;
mod plots;
pub mod report;

pub use html::STYLE;
pub use plots::{Plot, PlotListing};
