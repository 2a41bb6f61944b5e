//! The input tensors of an Open Inference request, as JSON or with the binary data extension.

use phylocast_core::data::sample::CovariateValue;
use phylocast_core::error::quote_text;
use phylocast_core::model::{Sample, SampleBatch};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::problem::{Code, Problem, Result};
use crate::serving::{
    AuditedPredictions, BatchPredictor, HashedForm, SampleSource, check_unique_ids,
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InputTensor {
    /// `abundances`, `feature_ids`, `sample_ids`, or `covariate.` and a covariate's name.
    name: String,
    shape: Vec<usize>,
    /// `BYTES`, `FP32`, `FP64`, `INT32`, `INT64`, `UINT32` or `UINT64`.
    datatype: String,
    /// In row-major order, flat or nested.
    data: Option<Vec<Value>>,
    parameters: Option<TensorParameters>,
}

#[derive(Deserialize, ToSchema)]
struct TensorParameters {
    /// Size in bytes of this tensor's binary data after the JSON header.
    binary_data_size: Option<usize>,
}

enum TensorData {
    Texts(Vec<String>),
    Numbers(Vec<f64>),
}

impl InputTensor {
    fn build_error(&self, cause: &str) -> Problem {
        Code::InvalidRequest.with_detail(format!("the input {} {cause}", quote_text(&self.name)))
    }

    /// Decodes the tensor from `data`, or consumes `binary_data_size` bytes from the front of
    /// `binary`.
    fn take_data(&mut self, binary: &mut &[u8]) -> Result<TensorData> {
        let size = self.parameters.as_ref().and_then(|parameters| parameters.binary_data_size);
        let data = match (self.data.take(), size) {
            (Some(values), None) => decode_json(&self.datatype, values),
            (None, Some(size)) => {
                binary.split_off(..size).and_then(|bytes| decode_binary(&self.datatype, bytes))
            }
            _ => {
                return Err(
                    self.build_error("requires exactly one of `data` and `binary_data_size`")
                );
            }
        };
        let data = data.ok_or_else(|| {
            self.build_error("must have data that matches its `datatype`: BYTES, FP32, FP64, INT32, INT64, UINT32 or UINT64")
        })?;
        let element_count = match &data {
            TensorData::Texts(texts) => texts.len(),
            TensorData::Numbers(numbers) => numbers.len(),
        };
        match self
            .shape
            .iter()
            .try_fold(1, |product: usize, &dimension| product.checked_mul(dimension))
        {
            Some(product) if product == element_count => Ok(data),
            _ => Err(self.build_error(&format!(
                "has {element_count} elements, which does not match its `shape`"
            ))),
        }
    }
}

fn decode_json(datatype: &str, values: Vec<Value>) -> Option<TensorData> {
    let elements = values.into_iter().flat_map(|value| match value {
        Value::Array(row) => row,
        element => vec![element],
    });
    if datatype == "BYTES" {
        return elements
            .map(|text| text.as_str().map(String::from))
            .collect::<Option<_>>()
            .map(TensorData::Texts);
    }
    // Decoding an empty slice checks that `datatype` is supported.
    decode_binary(datatype, &[])?;
    elements.map(|number| number.as_f64()).collect::<Option<_>>().map(TensorData::Numbers)
}

fn decode_binary(datatype: &str, mut bytes: &[u8]) -> Option<TensorData> {
    fn decode_numbers<const N: usize>(
        bytes: &[u8],
        decode: fn([u8; N]) -> f64,
    ) -> Option<TensorData> {
        let (chunks, remainder) = bytes.as_chunks();
        remainder
            .is_empty()
            .then(|| TensorData::Numbers(chunks.iter().copied().map(decode).collect()))
    }
    match datatype {
        "FP32" => decode_numbers(bytes, |number| f32::from_le_bytes(number).into()),
        "FP64" => decode_numbers(bytes, f64::from_le_bytes),
        "INT32" => decode_numbers(bytes, |number| i32::from_le_bytes(number).into()),
        "INT64" => decode_numbers(bytes, |number| i64::from_le_bytes(number) as f64),
        "UINT32" => decode_numbers(bytes, |number| u32::from_le_bytes(number).into()),
        "UINT64" => decode_numbers(bytes, |number| u64::from_le_bytes(number) as f64),
        "BYTES" => {
            let mut texts = Vec::new();
            while !bytes.is_empty() {
                let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
                texts.push(str::from_utf8(bytes.split_off(..length as usize)?).ok()?.into());
            }
            Some(TensorData::Texts(texts))
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Tensors {
    /// Samples × features.
    abundances: Vec<f64>,
    shape: Vec<usize>,
    feature_ids: Vec<String>,
    sample_ids: Vec<String>,
    covariates: Vec<(String, Vec<String>)>,
}

impl Tensors {
    pub fn from_inputs(inputs: Vec<InputTensor>, mut binary: &[u8]) -> Result<Self> {
        check_unique_ids("input", inputs.iter().map(|input| input.name.as_str()))?;
        let mut tensors = Self::default();
        for mut input in inputs {
            let data = input.take_data(&mut binary)?;
            match (input.name.as_str(), input.name.strip_prefix("covariate."), data) {
                ("abundances", _, TensorData::Numbers(numbers)) => {
                    if !numbers.iter().all(|number| number.is_finite() && *number >= 0.0) {
                        return Err(
                            input.build_error("has a number that is negative or not finite")
                        );
                    }
                    (tensors.abundances, tensors.shape) = (numbers, input.shape);
                }
                ("feature_ids", _, TensorData::Texts(ids)) => tensors.feature_ids = ids,
                ("sample_ids", _, TensorData::Texts(ids)) => tensors.sample_ids = ids,
                (_, Some(name), TensorData::Texts(texts)) => {
                    tensors.covariates.push((name.into(), texts))
                }
                (_, Some(name), TensorData::Numbers(numbers)) => {
                    tensors
                        .covariates
                        .push((name.into(), numbers.iter().map(f64::to_string).collect()));
                }
                _ => {
                    return Err(input.build_error(
                        "is not one of `abundances` (numbers), `feature_ids`, `sample_ids` (BYTES) and `covariate.NAME`",
                    ));
                }
            }
        }
        tensors.check_shapes().map(|()| tensors)
    }

    /// Both id tensors are required: features are matched by id, never by position, and prediction
    /// records need sample ids.
    fn check_shapes(&self) -> Result<()> {
        let sample_count = self.sample_ids.len();
        let feature_count = self.feature_ids.len();
        if self.shape != [sample_count, feature_count] {
            return Err(Code::InvalidRequest.with_detail(format!(
                "`abundances` must have a row for each of the {sample_count} `sample_ids` and a \
                 column for each of the {feature_count} `feature_ids`; all three inputs are required"
            )));
        }
        if let Some((name, _)) =
            self.covariates.iter().find(|(_, values)| values.len() != sample_count)
        {
            let cause =
                format!("the covariate {} must have one value per sample", quote_text(name));
            return Err(Code::InvalidRequest.with_detail(cause));
        }
        check_unique_ids("sample", self.sample_ids.iter().map(String::as_str))?;
        check_unique_ids("feature", self.feature_ids.iter().map(String::as_str))
    }
}

impl SampleSource for Tensors {
    fn predict_with(self, predictor: BatchPredictor) -> Result<AuditedPredictions> {
        let get_sample = &|row: usize| {
            let values = self.abundances[row * self.feature_ids.len()..].iter().copied();
            let covariates = self.covariates.iter();
            Sample {
                id: &self.sample_ids[row],
                abundances: self.feature_ids.iter().map(String::as_str).zip(values).collect(),
                covariates: covariates
                    .map(|(name, column)| (name.as_str(), CovariateValue::from_text(&column[row])))
                    .collect(),
                ..Sample::default()
            }
        };
        let samples =
            SampleBatch { sample_count: self.sample_ids.len(), get_sample, table_features: None };
        predictor.predict_within_limits(samples, HashedForm::AsPosted)
    }
}
