//! The stored form of a reference tree.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::names::{StoredNotice, load_notices, store_notice_items, store_notices};
use super::{Stored, decode, ensure_valid};
use crate::Result;
use crate::data::tree::Tree;
use crate::dataset::ReferenceTree;

/// Version 1, unchanged since release 0.1.0. In version 2 the lists of its notices follow it.
#[derive(Serialize, Deserialize)]
struct StoredReferenceTree<'a> {
    tree: Cow<'a, Tree>,
    format: String,
    notices: Vec<StoredNotice>,
    hash: String,
}

impl Stored for ReferenceTree {
    const NAME: &str = "tree";
    const MAGIC: &[u8; 4] = b"PCTR";
    const VERSION: u8 = 2;

    fn to_payload(&self) -> impl Serialize {
        let Self { tree, format, notices, hash } = self;
        let stored = StoredReferenceTree {
            tree: Cow::Borrowed(tree),
            format: format.clone(),
            notices: store_notices(notices),
            hash: hash.clone(),
        };
        (stored, store_notice_items(notices))
    }

    fn from_payload(version: u8, payload: &[u8]) -> Result<Self> {
        let (StoredReferenceTree { tree, format, notices, hash }, item_lists) = match version {
            1 => (decode(payload)?, Vec::new()),
            _ => decode(payload)?,
        };
        ensure_valid(tree.is_in_preorder(), "tree nodes")?;
        Ok(Self {
            tree: tree.into_owned(),
            format,
            notices: load_notices(notices, item_lists)?,
            hash,
        })
    }
}
