//! BIOM 2.1: HDF5.

use std::convert::identity;

use hdf5_reader::error::Error as Hdf5Error;
use hdf5_reader::{Dataset, Datatype, H5Type, Hdf5File, OpenOptions, StringSize};
use itertools::Itertools;

use super::biom::{self, SampleMetadataBuilder};
use super::raw::RawTable;
use crate::data::text::trim_cell;
use crate::io::header::normalize_heading;
use crate::io::limits::{
    DECOMPRESSED_BYTES, ENTRIES, Limit, METADATA_CELLS, METADATA_COLUMNS, TABLE_DIMENSION,
    TOTAL_ID_BYTES,
};
use crate::io::taxonomy::{get_lineage_depth, merge_ranks, normalize_lineage};
use crate::{Error, Result};

pub const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";
/// The maximum ratio of DEFLATE. An array whose declared size implies more cannot be in the file.
const MAX_COMPRESSION_RATIO: usize = 1032;
const INVALID_UTF8_MESSAGE: &str = "an id or a name in the BIOM file is not UTF-8";

impl From<Hdf5Error> for Error {
    fn from(cause: Hdf5Error) -> Self {
        let cause: String = cause.to_string().chars().take(300).collect();
        Error::malformed(format!("not a readable BIOM 2.1 table: {cause}"))
    }
}

pub fn read_table(bytes: Vec<u8>) -> Result<RawTable> {
    let max_bytes = (bytes.len() * MAX_COMPRESSION_RATIO).min(DECOMPRESSED_BYTES.max);
    let options = OpenOptions::default()
        .with_max_read_bytes(max_bytes)
        .with_max_chunk_bytes(max_bytes)
        .with_chunk_cache_bytes(0);
    let file = Hdf5File::from_vec_with_options(bytes, options)?;
    let mut reader = BiomReader { file: &file, text_bytes: 0 };
    let feature_ids = reader.read_strings(&file.dataset("observation/ids")?, TABLE_DIMENSION)?;
    let sample_ids = reader.read_strings(&file.dataset("sample/ids")?, TABLE_DIMENSION)?;
    let mut table = biom::create_table("biom_hdf5", feature_ids, sample_ids, true)?;
    read_matrix(&file, &mut table)?;
    table.lineages = reader.read_lineages(table.row_ids.len())?;
    table.sample_metadata =
        reader.read_sample_metadata(table.column_ids.len())?.finish(&table.column_ids)?;
    Ok(table)
}

/// Reads the sample-major copy of the matrix. The file also has a feature-major copy.
fn read_matrix(file: &Hdf5File, table: &mut RawTable) -> Result<()> {
    let open_array = |name| file.dataset(&format!("sample/matrix/{name}"));
    // Map an invalid index to `u32::MAX`, which fails the range check.
    let to_index =
        |number: f64| if f64::from(number as u32) == number { number as u32 } else { u32::MAX };
    let offsets = read_numbers(&open_array("indptr")?, ENTRIES, to_index)?;
    let (values, indices) = rayon::join(
        || read_numbers(&open_array("data")?, ENTRIES, identity),
        || read_numbers(&open_array("indices")?, ENTRIES, to_index),
    );
    let indices = indices?;
    let values = values?;
    let is_consistent = offsets.len() == table.column_ids.len() + 1
        && offsets.is_sorted()
        && (offsets.first(), offsets.last()) == (Some(&0), Some(&(values.len() as u32)))
        && indices.len() == values.len();
    if !is_consistent {
        return Err(Error::malformed(
            "the matrix's `indptr`, `indices` and `data` arrays are inconsistent",
        ));
    }
    let mut row = Vec::new();
    for (start, end) in offsets.iter().map(|&offset| offset as usize).tuple_windows() {
        row.clear();
        row.extend((start..end).map(|entry| (indices[entry], values[entry])));
        biom::push_row(table, &mut row)?;
    }
    Ok(())
}

/// Reads a numeric array of any element type, because writers use different types.
fn read_numbers<U>(dataset: &Dataset, limit: Limit, convert: impl Fn(f64) -> U) -> Result<Vec<U>> {
    fn read_as<T: H5Type, U>(dataset: &Dataset, convert: impl Fn(T) -> U) -> Result<Vec<U>> {
        let (values, _) = dataset.read_array::<T>()?.into_raw_vec_and_offset();
        Ok(values.into_iter().map(convert).collect())
    }
    limit.check(dataset.num_elements()? as usize)?;
    match *dataset.dtype() {
        _ if dataset.num_elements()? == 0 => Ok(Vec::new()),
        Datatype::FixedPoint { size, signed, .. } => match (size, signed) {
            (4, true) => read_as(dataset, |value: i32| convert(value.into())),
            (4, false) => read_as(dataset, |value: u32| convert(value.into())),
            (_, true) => read_as(dataset, |value: i64| convert(value as f64)),
            (_, false) => read_as(dataset, |value: u64| convert(value as f64)),
        },
        Datatype::FloatingPoint { size: 4, .. } => {
            read_as(dataset, |value: f32| convert(value.into()))
        }
        _ => read_as(dataset, convert),
    }
}

struct BiomReader<'a> {
    file: &'a Hdf5File,
    /// Summed over the file, because any number of cells can reference one long string.
    text_bytes: usize,
}

impl BiomReader<'_> {
    fn read_strings(&mut self, dataset: &Dataset, limit: Limit) -> Result<Vec<String>> {
        limit.check(dataset.num_elements()? as usize)?;
        let mut copy_string = |text: &str| {
            self.text_bytes += size_of::<String>() + text.len();
            TOTAL_ID_BYTES.check(self.text_bytes).map(|()| trim_cell(text).to_owned())
        };
        match dataset.dtype() {
            Datatype::String { size: StringSize::Fixed(_), .. } => {
                dataset.read_strings()?.iter().map(|text| copy_string(text)).collect()
            }
            Datatype::String { .. } | Datatype::VarLen { .. } => {
                let references = dataset.read_raw_bytes()?;
                let resolve = |reference: &[u8]| match reference {
                    [0, 0, 0, 0, ..] => copy_string(""),
                    _ => {
                        let bytes = dataset.resolve_vlen_reference_bytes(reference, 1)?;
                        copy_string(
                            str::from_utf8(&bytes)
                                .map_err(|_| Error::malformed(INVALID_UTF8_MESSAGE))?,
                        )
                    }
                };
                references.chunks_exact(dataset.vlen_reference_size()).map(resolve).collect()
            }
            _ => read_numbers(dataset, limit, identity)?
                .iter()
                .map(|number| copy_string(&number.to_string()))
                .collect(),
        }
    }

    /// Returns the arrays of the metadata `group` that have `id_count` rows.
    fn list_fields(&self, group: &str, id_count: usize) -> Result<Vec<Dataset>> {
        let Ok(group) = self.file.group(group) else { return Ok(Vec::new()) };
        let mut fields = group.datasets()?;
        METADATA_COLUMNS.check(fields.len())?;
        fields.retain(|field| {
            let is_readable = matches!(
                field.dtype(),
                Datatype::String { .. }
                    | Datatype::VarLen { .. }
                    | Datatype::FixedPoint { size: 4 | 8, .. }
                    | Datatype::FloatingPoint { .. }
            );
            is_readable && field.shape().first() == Some(&(id_count as u64))
        });
        Ok(fields)
    }

    fn read_lineages(&mut self, feature_count: usize) -> Result<Vec<String>> {
        let mut ranks = vec![Vec::new(); feature_count];
        for field in self.list_fields("observation/metadata", feature_count)? {
            let Some(depth) = get_lineage_depth(&normalize_heading(field.name())) else { continue };
            let names = self.read_strings(&field, METADATA_CELLS)?;
            let rows = names.chunks((names.len() / feature_count).max(1));
            ranks.iter_mut().zip(rows).for_each(|(feature_ranks, row)| {
                feature_ranks.push((depth, normalize_lineage(row)))
            });
        }
        Ok(ranks.into_iter().map(merge_ranks).collect())
    }

    fn read_sample_metadata(&mut self, sample_count: usize) -> Result<SampleMetadataBuilder> {
        let mut metadata = SampleMetadataBuilder::default();
        for field in
            self.list_fields("sample/metadata", sample_count)?.iter().filter(|f| f.ndim() == 1)
        {
            // biom-format escapes a slash, which is the HDF5 group separator.
            let name = field.name().replace("@@SLASH@@", "/");
            for (sample, cell) in self.read_strings(field, TABLE_DIMENSION)?.into_iter().enumerate()
            {
                metadata.set_cell(sample, &name, cell)?;
            }
        }
        Ok(metadata)
    }
}
