//! Notices: decisions and warnings that accompany a successful result.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::format_truncated_list;

/// A decision that the service made, data that it excluded, or a warning about a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    /// A stable identifier for programs. Releases add codes.
    // A string in the specification, so that generated clients accept new codes.
    #[schema(value_type = String)]
    pub code: NoticeCode,
    pub message: String,
    /// The full list that `message` abbreviates or counts. It can be megabytes of sample ids, so it
    /// is never part of the notice's JSON.
    #[serde(skip)]
    pub items: Vec<String>,
}

impl Notice {
    pub fn new(code: NoticeCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), items: Vec::new() }
    }

    /// Returns the notice `description: 7 ('a', 'b', 'c', 'd', 'e' and 2 more)` with all `items`
    /// attached, or `None` if there are none.
    pub fn from_items(
        code: NoticeCode,
        description: &str,
        items: impl IntoIterator<Item: ToString>,
    ) -> Option<Self> {
        let mut notice = Self::new(code, "").with_items(items);
        let item_count = notice.items.len();
        let item_list = format_truncated_list(&notice.items);
        notice.message = format!("{description}: {item_count} ({item_list})");
        (item_count > 0).then_some(notice)
    }

    /// Attaches the full list. Required whenever the message truncates one.
    pub fn with_items(self, items: impl IntoIterator<Item: ToString>) -> Self {
        Self { items: items.into_iter().map(|item| item.to_string()).collect(), ..self }
    }
}

/// Clients match on the snake_case names, so a variant is never renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoticeCode {
    // Reading files
    ColumnsIgnored,
    DuplicateRowsMerged,
    EmptySamplesDropped,
    FeaturesOffTree,
    FeaturesWithoutTaxonomy,
    FirstColumnNumeric,
    IdsRestored,
    LabelsDifferInCase,
    LabelsMerged,
    LinesSkipped,
    MetadataWithoutSamples,
    MissingBranchLengths,
    MissingValues,
    MothurLabelChosen,
    NegativeBranchLengths,
    NoBranchLengths,
    NoHeader,
    OrientationChosen,
    RankChosen,
    RowsIgnored,
    SampleNamesShortened,
    SamplesWithoutMetadata,
    SequenceLengthsDiffer,
    SheetChosen,
    TableMetadataUnused,
    TextAmongNumbers,
    TipsMatchedByName,
    TitleRowsSkipped,
    TotalRowIgnored,
    TreeFromTaxonomy,
    UnassignedReads,
    UnitBranchLengths,
    UnrootedTree,

    // Training and validation
    AmbiguousLabels,
    Confounded,
    CovariateOutliers,
    DuplicateSamples,
    EmptySamples,
    FeaturesNotInTable,
    GroupedBySubject,
    GroupingNotApplied,
    GroupsSpanFolds,
    IdsReused,
    MissingCovariate,
    MissingGroups,
    MissingOutcome,
    NoBetterThanChance,
    NoIntervals,
    NotCalibrated,
    NotValidated,
    OutcomeOutliers,
    OutliersExcluded,
    PositiveClassInferred,
    RareClasses,
    RefusedSamples,
    SeenInTraining,
    ShallowSamples,
    TaskInferred,
    UnfamiliarSamples,
    UnitsConverted,

    // Prediction
    MarkersAbsent,

    // Character matrices
    CommandsNotApplied,
    DataTypeInferred,
    ExcludedCharacters,
    GapsAsMissing,
    OrderedCellsWidened,
    OrderedCharacters,
    PolymorphismAsUncertainty,
    StatesOfOneTaxon,
    TaxaWithoutStates,
    UndeclaredStates,
    WeightedCharacters,

    // Parsimony searches and screening
    BootstrapIncomplete,
    DependsOnRowOrder,
    MatricesHeldOut,
    MoreTrees,
    NoAncestralStates,
    NothingInformativeKept,
    NothingKept,
    TimeLimit,
    TooManyTies,
    TreesMayBeIncomplete,
}

impl fmt::Display for NoticeCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
