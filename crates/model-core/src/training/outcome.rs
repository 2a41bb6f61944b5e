//! Parses the outcome column and infers the task type.

use itertools::Itertools;

use super::labels::{has_too_many_levels, read_labels};
use super::variables::MAX_MAGNITUDE;
use crate::data::metadata::{Column, find_by_name};
use crate::data::target::Target;
use crate::data::task::Task;
use crate::error::{format_truncated_list, quote_text};
use crate::model::Model;
use crate::{Error, Notice, NoticeCode, Result};

pub(super) struct Outcome {
    /// Sorted; empty for regression.
    pub classes: Vec<String>,
    pub target: Target,
}

impl Outcome {
    /// Reads the outcome of `samples`, all of which must have a value in `column`.
    pub fn from_column(
        column: &Column,
        samples: &[usize],
        task: Option<Task>,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let name = quote_text(&column.name);
        let numbers: Option<Vec<f64>> = (column.numbers.as_ref())
            .map(|numbers| samples.iter().filter_map(|&sample| numbers[sample]).collect());
        let task = match task {
            Some(task) => task,
            None => infer_task(&name, numbers.as_deref(), notices)?,
        };

        let (classes, target) = match (task, numbers) {
            (Task::Classification, _) => {
                let labels = read_labels(column)?;
                encode_classes(samples.iter().filter_map(|&sample| labels[sample]).collect())
            }
            (_, None) => return Err(build_non_numeric_error(column)),
            (Task::Regression, Some(values)) => (Vec::new(), Target::Values(values)),
            (Task::Counts, Some(counts)) => {
                if let Some(invalid_count) = counts.iter().find(|&&y| y < 0.0 || y.fract() != 0.0) {
                    let message = format!(
                        "`task` \"counts\" requires non-negative integers, but {name} has {invalid_count}"
                    );
                    return Err(Error::invalid(message));
                }
                (Vec::new(), Target::Counts(counts))
            }
        };
        if !target.has_variation() {
            return Err(Error::invalid(format!(
                "the outcome {name} has the same value in every sample"
            )));
        }
        if let Target::Values(y) = &target
            && y.iter().all(|value| (value - y[0]).abs() < 1.0 / MAX_MAGNITUDE)
        {
            return Err(Error::limit(format!(
                "the values of {name} differ by less than 1e-100; change its unit"
            )));
        }
        if has_too_many_levels(classes.len(), samples.len()) {
            return Err(Error::invalid(format!(
                "{name} has {} classes in {} samples; classification requires at least two samples \
                 per class on average",
                classes.len(),
                samples.len()
            )));
        }
        Ok(Self { classes, target })
    }

    /// Reads the outcome of `samples` for the task and classes of a trained `model`.
    pub fn from_column_for_model(
        column: &Column,
        samples: &[usize],
        model: &Model,
    ) -> Result<Self> {
        let classes = model.classes().to_vec();
        let target = match model.task() {
            Task::Classification => {
                let name = quote_text(&column.name);
                let cells = samples.iter().flat_map(|&row| &column.cells[row]);
                let labels =
                    cells.map(|cell| find_class_index(&classes, &name, cell)).try_collect()?;
                Target::Classes { labels, class_count: classes.len() }
            }
            Task::Regression | Task::Counts => {
                let numbers =
                    column.numbers.as_ref().ok_or_else(|| build_non_numeric_error(column))?;
                Target::Values(samples.iter().filter_map(|&row| numbers[row]).collect())
            }
        };
        Ok(Self { classes, target })
    }
}

/// Returns the index of the class that matches `label`, ignoring case and number format.
/// `source_name` identifies the label's origin in the error message.
pub(super) fn find_class_index(
    classes: &[String],
    source_name: &str,
    label: &str,
) -> Result<usize> {
    let number = label.trim().parse::<f64>().ok();
    let name_match = find_by_name(classes, |class| class, label.trim());
    let is_match = |class: &String| {
        name_match == Some(class)
            || (name_match.is_none() && number.is_some() && class.parse().ok() == number)
    };
    classes.iter().position(is_match).ok_or_else(|| {
        Error::invalid(format!(
            "{source_name} has {}, but the classes are {}",
            quote_text(label),
            format_truncated_list(classes)
        ))
    })
}

fn build_non_numeric_error(column: &Column) -> Error {
    Error::invalid(format!(
        "regression requires a numeric outcome, but {} has {}",
        quote_text(&column.name),
        format_truncated_list(column.cells.iter().flatten().unique())
    ))
}

fn infer_task(name: &str, numbers: Option<&[f64]>, notices: &mut Vec<Notice>) -> Result<Task> {
    let distinct_values: Option<Vec<f64>> =
        numbers.map(|numbers| numbers.iter().copied().sorted_by(f64::total_cmp).dedup().collect());
    let (task, reason) = match distinct_values {
        None => (Task::Classification, "is not numeric, so the task is classification"),
        Some(values) if values.len() <= 2 => {
            (Task::Classification, "has two distinct values, so the task is classification")
        }
        Some(values) if values.len() <= 5 && values.iter().all(|value| value.fract() == 0.0) => {
            return Err(Error::invalid(format!(
                "{name} has the values {}, which could be classes or quantities; set `task` to \
                 \"classification\", \"regression\" or \"counts\"",
                values.iter().join(", ")
            )));
        }
        Some(_) => (Task::Regression, "is numeric, so the task is regression"),
    };
    notices.push(Notice::new(NoticeCode::TaskInferred, format!("{name} {reason}")));
    Ok(task)
}

fn encode_classes(labels: Vec<&str>) -> (Vec<String>, Target) {
    let classes: Vec<&str> = labels.iter().copied().sorted().dedup().collect();
    let labels =
        labels.iter().map(|label| classes.partition_point(|class| class < label)).collect();
    let target = Target::Classes { labels, class_count: classes.len() };
    (classes.into_iter().map(String::from).collect(), target)
}
