//! The abundances of one sample in a JSON request.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};
use utoipa::ToSchema;

/// Abundance by feature id. A feature may appear only once.
// Deserialisation retains duplicates, because uploads and predictions report them differently.
#[derive(Clone, Debug, Default, ToSchema)]
#[schema(value_type = HashMap<String, f64>)]
pub struct Abundances(PackedEntries);

/// All feature ids are in one string. Allocating one string per id would cost a fifth of the
/// prediction time.
#[derive(Clone, Debug, Default)]
struct PackedEntries {
    ids: String,
    entries: Vec<(Range<usize>, f64)>,
}

impl Abundances {
    /// In the order of the request.
    #[inline]
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        let PackedEntries { ids, entries } = &self.0;
        entries.iter().map(|(id_range, value)| (&ids[id_range.clone()], *value))
    }
}

impl<'a> FromIterator<(&'a str, f64)> for Abundances {
    fn from_iter<I: IntoIterator<Item = (&'a str, f64)>>(entries: I) -> Self {
        let mut ids = String::new();
        let pack_entry = |(id, value)| (StringAppender(&mut ids).append(id), value);
        let entries = entries.into_iter().map(pack_entry).collect();
        Self(PackedEntries { ids, entries })
    }
}

impl<'de> Deserialize<'de> for Abundances {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PackedEntries::default()).map(Self)
    }
}

impl<'de> Visitor<'de> for PackedEntries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of abundances by feature id")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(id_range) = map.next_key_seed(StringAppender(&mut self.ids))? {
            self.entries.push((id_range, map.next_value()?));
        }
        Ok(self)
    }
}

/// Appends a deserialised string to the buffer and returns its byte range.
struct StringAppender<'a>(&'a mut String);

impl StringAppender<'_> {
    #[inline]
    fn append(self, text: &str) -> Range<usize> {
        self.0.push_str(text);
        self.0.len() - text.len()..self.0.len()
    }
}

impl<'de> DeserializeSeed<'de> for StringAppender<'_> {
    type Value = Range<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for StringAppender<'_> {
    type Value = Range<usize>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a feature id")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(self.append(text))
    }
}
