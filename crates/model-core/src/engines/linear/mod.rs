//! Linear models, and the elastic net that fits them.

mod coordinate_descent;
mod elastic_net;
mod model;

pub use elastic_net::{Design, ElasticNet};
pub use model::LinearModel;
