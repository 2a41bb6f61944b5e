//! Best-split search for one node. Three algorithms find the same cuts; the fastest one is chosen:
//!
//! | Search | Reads | Used for |
//! |---|---|---|
//! | [`pairwise`] | Every pair of the node's samples | Small nodes |
//! | [`presorted`] | A feature's whole presorted list | Large nodes, and sparse features |
//! | [`sorting`] | The node's samples above rank 0 | All other cases, and multiclass nodes |

mod best_cut;
mod criteria;
mod lanes;
mod node;
mod pairwise;
mod presorted;
mod sorting;
mod splitter;

pub(super) use best_cut::Cut;
pub(super) use node::InBagSample;
pub(super) use splitter::Splitter;
