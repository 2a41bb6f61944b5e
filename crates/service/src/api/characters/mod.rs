//! Character matrices, parsimony searches and character screening.

mod matrices;
mod screening;
mod searches;

use super::Routes;

pub fn build_routes() -> Routes {
    matrices::build_routes().merge(searches::build_routes()).merge(screening::build_routes())
}
