//! The allowlist: which parts of a description or report may leave the control of the data set's
//! owner.
//!
//! [`Public`] and [`Anonymous`] can only be constructed through [`Redact`], and `fields.rs`
//! implements that by destructuring every type exhaustively. A new field is therefore a compile
//! error until it is listed there.

mod fields;

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Serialize;

/// A description or report without per-sample data: what an export contains, and what remains after
/// the data set is deleted.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Public<T>(T);

/// What an HTML report may show: the [`Public`] content, and the points of plots without their
/// sample ids. It is not serialisable, so it cannot be exported or stored by mistake.
#[derive(Clone, Debug)]
pub struct Anonymous<T>(T);

impl<T: Redact> Public<T> {
    pub fn new(document: T) -> Self {
        Self(document.redact(Disclosure::Public))
    }
}

impl<T: Redact> Anonymous<T> {
    pub fn new(document: T) -> Self {
        Self(document.redact(Disclosure::Anonymous))
    }
}

impl<T> Deref for Public<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for Anonymous<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Selects the rules of [`Public`] or of [`Anonymous`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disclosure {
    Public,
    Anonymous,
}

pub trait Redact {
    /// Rebuilds `self` from the parts that `disclosure` allows. It is idempotent, because a stored
    /// or imported report may already be redacted.
    fn redact(self, disclosure: Disclosure) -> Self;
}

impl<T: Redact> Redact for Option<T> {
    fn redact(self, disclosure: Disclosure) -> Self {
        self.map(|value| value.redact(disclosure))
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(self, disclosure: Disclosure) -> Self {
        self.into_iter().map(|item| item.redact(disclosure)).collect()
    }
}

impl<T: Redact> Redact for BTreeMap<String, T> {
    fn redact(self, disclosure: Disclosure) -> Self {
        self.into_iter().map(|(key, value)| (key, value.redact(disclosure))).collect()
    }
}
