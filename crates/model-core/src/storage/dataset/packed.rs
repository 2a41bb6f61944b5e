//! The storage encoding of an abundance table. Postcard writes small integers as varints of one or
//! two bytes, so integer counts and delta-encoded column indices take a quarter of the space of
//! floats and absolute indices.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::data::table::AbundanceTable;
use crate::numeric::sparse::{SparseRow, SparseRows};

#[derive(Serialize, Deserialize)]
enum PackedRow {
    Counts(Vec<(u32, u32)>),
    Fractions(Vec<(u32, f64)>),
}

impl PackedRow {
    fn new(row: SparseRow) -> Self {
        let mut previous_column = 0;
        let entries = row.entries().map(|(column, value)| {
            (column - std::mem::replace(&mut previous_column, column), value)
        });
        match row.values.iter().all(|&value| f64::from(value as u32) == value) {
            true => Self::Counts(entries.map(|(delta, count)| (delta, count as u32)).collect()),
            false => Self::Fractions(entries.collect()),
        }
    }

    fn into_entries(self) -> impl Iterator<Item = (u32, f64)> {
        let entries = match self {
            Self::Counts(counts) => {
                counts.into_iter().map(|(delta, count)| (delta, count.into())).collect()
            }
            Self::Fractions(fractions) => fractions,
        };
        entries.into_iter().scan(0u32, |column, (delta, value)| {
            *column = column.saturating_add(delta);
            Some((*column, value))
        })
    }
}

struct PackedRows<'a>(&'a SparseRows);

impl Serialize for PackedRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.rows().map(PackedRow::new))
    }
}

/// Unchanged since release 0.1.0.
pub struct PackedTable<'a>(pub Cow<'a, AbundanceTable>);

impl Serialize for PackedTable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let AbundanceTable { sample_ids, feature_ids, abundances, unassigned } = &*self.0;
        (sample_ids, feature_ids, PackedRows(abundances), unassigned).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PackedTable<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (sample_ids, feature_ids, rows, unassigned): (_, Vec<String>, Vec<PackedRow>, _) =
            Deserialize::deserialize(deserializer)?;
        let abundances =
            SparseRows::from_rows(feature_ids.len(), rows.into_iter().map(PackedRow::into_entries));
        Ok(Self(Cow::Owned(AbundanceTable { sample_ids, feature_ids, abundances, unassigned })))
    }
}
