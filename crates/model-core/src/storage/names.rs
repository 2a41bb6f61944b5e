//! Stores the variants of API enums by name, so that adding or reordering variants does not change
//! stored bytes. The names are those of the API, which never change.

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde::{Deserialize, Serialize};

use crate::{Error, Notice, Result};

#[derive(Serialize, Deserialize)]
pub struct VariantName(String);

impl VariantName {
    pub fn new(variant: impl Serialize) -> Self {
        let name = serde_json::to_value(variant).and_then(String::deserialize);
        Self(name.expect("a unit variant serialises as a string"))
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T> {
        T::deserialize(self.0.into_deserializer())
            .map_err(|cause: value::Error| Error::malformed(format!("{:.100}", cause.to_string())))
    }
}

/// Unchanged since release 0.1.0.
#[derive(Serialize, Deserialize)]
pub struct StoredNotice {
    code: VariantName,
    message: String,
}

pub fn store_notices(notices: &[Notice]) -> Vec<StoredNotice> {
    let store_notice = |notice: &Notice| StoredNotice {
        code: VariantName::new(notice.code),
        message: notice.message.clone(),
    };
    notices.iter().map(store_notice).collect()
}

/// The lists of `notices`, which release 0.1.0 did not store.
pub fn store_notice_items(notices: &[Notice]) -> Vec<Vec<String>> {
    notices.iter().map(|notice| notice.items.clone()).collect()
}

/// `item_lists` is empty for a value that release 0.1.0 stored.
pub fn load_notices(
    notices: Vec<StoredNotice>,
    item_lists: Vec<Vec<String>>,
) -> Result<Vec<Notice>> {
    let mut item_lists = item_lists.into_iter();
    let load_notice = |StoredNotice { code, message }| {
        Ok(Notice { code: code.parse()?, message, items: item_lists.next().unwrap_or_default() })
    };
    notices.into_iter().map(load_notice).collect()
}
