//! The prediction results page, with explanations.

use itertools::Itertools;
use maud::{Markup, html};
use phylocast_core::Notice;
use phylocast_core::metrics::loss::ExplanationScale;
use phylocast_core::model::{
    CladeContribution, CladeName, Effect, Explanation, Prediction, PredictionOutput,
};

use super::{ModelView, SessionUser, render_layout, render_notices};
use crate::format::{
    self, format_identifier, format_interval, format_number, format_percent, format_signed,
};
use crate::html::{Tile, render_note, render_table, render_tiles, render_warnings};
use crate::plots::bars::{self, MarkKind, Row};
use crate::report::warnings::CLINICAL_USE_WARNING;

/// The number of samples shown in detail. The summary table also lists the others.
const MAX_DETAILED_SAMPLES: usize = 20;
const MAX_CLASSES: usize = 6;

/// `notices` include the model's warnings.
pub fn render_predictions(
    user: &SessionUser,
    model: &ModelView,
    predictions: &[Prediction],
    notices: &[Notice],
) -> String {
    let build_row = |prediction: &Prediction| {
        let remark = prediction
            .reason
            .clone()
            .or(is_novel(prediction).then(|| "unlike any training sample".into()));
        [
            prediction.sample_id.clone(),
            format_output(&prediction.answer),
            format_probability(&prediction.answer).unwrap_or_default(),
            format_uncertainty(&prediction.answer),
            remark.unwrap_or_default(),
        ]
    };
    let content = html! {
        p { "By " a href={ "/console/models/" (model.id) } { (model.name) "@" (model.version) } "." }
        (render_warnings([CLINICAL_USE_WARNING]))
        (render_notices(notices))
        @if predictions.len() > 1 {
            (render_table(&["Sample", "Prediction", "Probability", "Cannot be ruled out", "Remark"], predictions.iter().map(build_row)))
        }
        @if predictions.len() > MAX_DETAILED_SAMPLES { (render_note(format!("The first {MAX_DETAILED_SAMPLES} follow in full."))) }
        @for prediction in predictions.iter().take(MAX_DETAILED_SAMPLES) { (render_prediction(prediction)) }
    };
    render_layout(Some(user), "Predictions", content)
}

fn is_novel(prediction: &Prediction) -> bool {
    prediction.novel == Some(true)
}

fn format_output(output: &PredictionOutput) -> String {
    let PredictionOutput { label, value, .. } = output;
    label.clone().or(value.map(format_number)).unwrap_or("refused".into())
}

fn format_probability(output: &PredictionOutput) -> Option<String> {
    let PredictionOutput { label, probabilities, .. } = output;
    probabilities.as_ref()?.get(label.as_ref()?).copied().map(format_percent)
}

fn has_more_probable_class(output: &PredictionOutput) -> bool {
    let PredictionOutput { label: Some(label), probabilities: Some(probabilities), .. } = output
    else {
        return false;
    };
    probabilities.values().any(|other| Some(other) > probabilities.get(label))
}

fn format_uncertainty(output: &PredictionOutput) -> String {
    output.label_set.as_ref().map_or(format_interval(output.interval), |set| set.join(", "))
}

fn render_prediction(prediction: &Prediction) -> Markup {
    let Prediction { answer, quality, .. } = prediction;
    let depth = quality.depth.map_or(String::new(), |depth| format!("of {depth} reads"));
    let describe_coverage = |level| match is_novel(prediction) {
        true => "no coverage is guaranteed for this sample".into(),
        false => {
            format!(
                "contains the true outcome for {} of samples like the training ones",
                format_percent(level)
            )
        }
    };
    let summary_tiles = [
        Some(Tile::new(
            "Prediction",
            format_output(answer),
            format_probability(answer)
                .map_or(String::new(), |probability| format!("probability {probability}")),
        )),
        answer.coverage_level.map(|level| {
            Tile::new("Cannot be ruled out", format_uncertainty(answer), describe_coverage(level))
        }),
        Some(Tile::new(
            "Reads on the model's features",
            format_percent(quality.known_fraction),
            depth,
        )),
    ];
    let novelty_warning =
        "This sample is unlike any that the model was trained on. The prediction is unreliable.";
    let classes = answer.probabilities.iter().flatten().sorted_by(|(_, a), (_, b)| b.total_cmp(a));
    let mut classes = classes
        .take(MAX_CLASSES)
        .map(|(class, &probability)| format!("{class} {}", format_percent(probability)));
    html! {
        h2 { "Sample " (prediction.sample_id) }
        (render_warnings(prediction.reason.as_deref().or(is_novel(prediction).then_some(novelty_warning))))
        (render_tiles(summary_tiles.into_iter().flatten()))
        @if answer.probabilities.is_some() { p { "Most probable: " (classes.join(", ")) "." } }
        @if has_more_probable_class(answer) {
            (render_note("The prediction is not the most probable class, since this model was given a threshold or class weights."))
        }
        @if let Some(explanation) = &prediction.explanation { (render_explanation(explanation)) }
    }
}

fn render_explanation(explanation: &Explanation) -> Markup {
    let class_suffix =
        explanation.class.as_ref().map_or(String::new(), |class| format!(" of {class}"));
    let score_label = match explanation.scale {
        ExplanationScale::Probability => format!("probability{class_suffix}"),
        ExplanationScale::LogOdds => format!("log odds{class_suffix}"),
        ExplanationScale::ClassScore => format!("score{class_suffix}"),
        ExplanationScale::Value => "value".into(),
        ExplanationScale::LogValue => "logarithm of the value".into(),
    };
    let features = explanation
        .features
        .iter()
        .map(|feature| (format::format_feature(&feature.name), feature.effect.contribution));
    let covariates = explanation
        .covariates
        .iter()
        .map(|(name, &contribution)| (format!("{name} (covariate)"), contribution));
    let contributions =
        features.chain(covariates).sorted_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    let contributions =
        contributions.chain([("All other features".into(), explanation.other_features)]);
    let rows = contributions
        .map(|(label, contribution)| Row::new(label, contribution, format_signed(contribution)))
        .collect_vec();
    let axis_title = format!("Change in the raw {score_label}");
    let caption = format!(
        "The bars add up to the change from a typical training sample's raw {score_label}, {}, to this \
         one's, {}. Raw means before calibration, so it can differ from the prediction above.",
        format_number(explanation.baseline),
        format_number(explanation.score)
    );
    let members = explanation
        .members
        .iter()
        .map(|(name, &contribution)| [format_identifier(name), format_signed(contribution)]);
    html! {
        (bars::plot_rows("explanation", "Contributions to the prediction", &axis_title, MarkKind::Bar, &rows).with_caption(caption))
        (render_contribution_table("Feature", explanation.features.iter().map(|feature| (format::format_feature(&feature.name), &feature.effect))))
        (render_clade_table("Clade", &explanation.clades))
        @if !explanation.branches.is_empty() || !explanation.members.is_empty() {
            details {
                summary { "The same score, by model component" }
                (render_table(&["Member or kernel", "Contribution"], members))
                (render_clade_table("Branch above", &explanation.branches))
            }
        }
        @for approximation in &explanation.approximations { (render_note(approximation)) }
    }
}

fn format_clade_with_size(name: &CladeName) -> String {
    match name.n_features {
        1 => format::format_clade(name),
        feature_count => format!("{}, {feature_count} features", format::format_clade(name)),
    }
}

fn render_clade_table(heading: &str, clades: &[CladeContribution]) -> Markup {
    let named_effects =
        clades.iter().map(|clade| (format_clade_with_size(&clade.name), &clade.effect));
    render_contribution_table(heading, named_effects)
}

fn render_contribution_table<'a>(
    heading: &str,
    named_effects: impl Iterator<Item = (String, &'a Effect)>,
) -> Markup {
    let rows = named_effects.map(|(name, effect)| {
        [
            name,
            format_signed(effect.contribution),
            format_percent(effect.abundance),
            format_percent(effect.typical_abundance.into()),
        ]
    });
    render_table(&[heading, "Contribution", "In this sample", "Training median"], rows)
}
