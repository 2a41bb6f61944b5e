//! The methods of phylocast, free of async, HTTP and SQL.
//!
//! Data flows one way: bytes → checked data set → frozen model and report → prediction.
//!
//! # Example
//!
//! Upload a table and its metadata, train and validate the default method, store the model, and
//! predict a new sample:
//!
//! ```
//! use phylocast_core::Progress;
//! use phylocast_core::dataset::{Dataset, File, Upload};
//! use phylocast_core::model::{Model, Sample};
//! use phylocast_core::storage::Stored;
//! use phylocast_core::training::{TrainingPlan, TrainingSettings};
//!
//! let mut table = String::from("sample_id,Bacteroides,Fusobacterium,Prevotella\n");
//! let mut metadata = String::from("sample_id,diagnosis\n");
//! for index in 0..30 {
//!     let (diagnosis, marker) = if index < 15 { ("control", 10) } else { ("tumour", 300) };
//!     table += &format!("S{index},{},{},{}\n", 500 + 37 * index % 200, marker + index, 400);
//!     metadata += &format!("S{index},{diagnosis}\n");
//! }
//! let dataset = Dataset::from_upload(Upload {
//!     tables: vec![File::unnamed(table)],
//!     metadata: Some(File::unnamed(metadata)),
//!     ..Upload::default()
//! })?;
//!
//! // The settings are those of a training request.
//! let settings: TrainingSettings = serde_json::from_str(r#"{"outcome": "diagnosis"}"#)?;
//! let output = TrainingPlan::new(&dataset, &settings)?.run(&Progress::default())?;
//! assert!(output.report.validation.performance.metrics["auc"].mean > Some(0.9));
//!
//! let model = Model::from_bytes(&output.model.to_bytes())?;
//! let abundances = vec![("Bacteroides", 610.0), ("Fusobacterium", 320.0), ("Prevotella", 390.0)];
//! let prediction = model.predict(&Sample { id: "new", abundances, ..Sample::default() });
//! assert_eq!(prediction.answer.label.as_deref(), Some("tumour"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod allowlist;
pub mod calibration;
pub mod data;
pub mod dataset;
pub mod distance_job;
pub mod engines;
pub mod error;
pub mod io;
pub mod learners;
pub mod metrics;
pub mod model;
pub mod model_selection;
mod notice;
pub mod numeric;
pub mod parsimony;
pub mod preprocessing;
pub mod progress;
pub mod simulate;
pub mod storage;
pub mod training;

pub use error::{Error, ErrorKind, Result};
pub use notice::{Notice, NoticeCode};
pub use progress::Progress;
