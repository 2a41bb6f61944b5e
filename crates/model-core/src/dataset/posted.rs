//! Reads the files of a prediction request.

use super::file::{File, tag_error_part};
use super::orientation::IdMatchers;
use super::profiles::Profiles;
use super::renamed_features::restore_feature_ids;
use super::{ranks, samples};
use crate::data::metadata::Metadata;
use crate::data::sample::Sample;
use crate::io::options::UploadOptions;
use crate::{Notice, Result, io};

/// The files of a prediction request. Empty samples are retained, for the model to refuse.
#[derive(Debug)]
pub struct PostedSamples {
    pub profiles: Profiles,
    /// One per row of `profiles`; empty where the table has none.
    pub lineages: Vec<String>,
    /// In the order of the samples.
    pub metadata: Option<Metadata>,
    pub notices: Vec<Notice>,
}

impl PostedSamples {
    /// `is_known_feature` determines the orientation of a table.
    pub fn from_files(
        tables: &[File],
        metadata: Option<&File>,
        options: &UploadOptions,
        is_known_feature: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Self> {
        let mut notices = Vec::new();
        let read_metadata =
            |file: &File| io::metadata::read_metadata(&file.bytes, options, &mut notices);
        let metadata =
            metadata.map(read_metadata).transpose().map_err(tag_error_part("metadata"))?;
        let ids = metadata.as_ref().map(|metadata| metadata.collect_candidate_ids(options));
        let ids = ids.transpose().map_err(tag_error_part("metadata"))?;
        let matchers = IdMatchers {
            is_feature: is_known_feature,
            is_sample: &|id| ids.as_ref().is_some_and(|ids| ids.contains(id)),
        };
        let mut parsed = samples::read_tables(tables, options, &matchers, &mut notices)
            .map_err(tag_error_part("table"))?;
        if let Some(rank) = options.rank {
            ranks::select_table_features(&mut parsed, options.rank, is_known_feature, &mut notices)
                .and_then(|_| parsed.apply_requested_rank(rank))
                .map_err(tag_error_part("table"))?;
        }
        let join = |raw: &io::metadata::RawMetadata| {
            raw.join(&parsed.table.sample_ids, options, &mut notices)
        };
        let joined = metadata.as_ref().map(join).transpose().map_err(tag_error_part("metadata"))?;
        if let Some(joined) = &joined {
            parsed.table.sample_ids.clone_from(&joined.metadata.sample_ids);
        }
        Ok(Self {
            profiles: Profiles { table: parsed.table, naming: parsed.naming },
            lineages: parsed.lineages,
            metadata: joined.map(|joined| joined.metadata),
            notices,
        })
    }

    /// Restores the ids of `model_features` that R renamed in the table.
    pub fn restore_feature_ids<'a>(
        &mut self,
        model_features: impl IntoIterator<Item = &'a str>,
        is_known_feature: &dyn Fn(&str) -> bool,
    ) {
        let ids = &mut self.profiles.table.feature_ids;
        let notice = restore_feature_ids(ids, &mut self.lineages, model_features, is_known_feature);
        self.notices.extend(notice);
    }

    pub fn sample_count(&self) -> usize {
        self.profiles.table.sample_ids.len()
    }

    pub fn get_sample(&self, row: usize) -> Sample<'_> {
        self.profiles.get_sample(self.metadata.as_ref(), row)
    }
}
