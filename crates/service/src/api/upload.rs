//! Request bodies in multipart form or JSON format.

use axum::extract::{FromRequest, Multipart, Request};
use phylocast_core::dataset::File;
use phylocast_core::error::quote_text;
use phylocast_core::io::limits::{FORM_PARTS, RECORD_BYTES};
use serde::de::DeserializeOwned;

use super::extract::{JsonBody, convert_rejection, is_multipart, parse_form_fields};
use crate::problem::{Code, Problem, Result};

pub enum FormOrJson<T> {
    Form(Form),
    Json(T),
}

/// The parts of a multipart form. Take the files by name, then parse the remaining parts with
/// `into_options`.
pub struct Form(Vec<(String, File)>);

impl<T: DeserializeOwned + Send + 'static, S: Send + Sync> FromRequest<S> for FormOrJson<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        if is_multipart(request.headers()) {
            return Form::from_request(request, state).await.map(Self::Form);
        }
        JsonBody::from_request(request, state).await.map(|JsonBody(json)| Self::Json(json))
    }
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let multipart = Multipart::from_request(request, state).await;
        let mut multipart = multipart
            .map_err(|rejection| convert_rejection(rejection.status(), rejection.body_text()))?;
        let convert_error = |rejection: axum::extract::multipart::MultipartError| {
            convert_rejection(
                rejection.status(),
                format!("invalid multipart form: {}", rejection.body_text()),
            )
        };
        let mut parts = Vec::new();
        for part_count in 1.. {
            let Some(field) = multipart.next_field().await.map_err(convert_error)? else { break };
            FORM_PARTS.check(part_count)?;
            let part = field.name().unwrap_or_default().to_owned();
            let file_name = field.file_name().map(String::from);
            let bytes = field.bytes().await.map_err(convert_error)?;
            // Browsers also send fields that were left empty; skip them.
            if !bytes.is_empty() || file_name.as_ref().is_some_and(|name| !name.is_empty()) {
                parts.push((part, File { name: file_name, bytes: bytes.into() }));
            }
        }
        Ok(Self(parts))
    }
}

impl Form {
    /// Takes all files named `part`. Fails if there are none.
    pub fn take_all(&mut self, part: &str) -> Result<Vec<File>> {
        let files = self.take_files(part);
        match files.is_empty() {
            true => Err(build_missing_part_error(part)),
            false => Ok(files),
        }
    }

    pub fn take_one(&mut self, part: &str) -> Result<File> {
        self.take_optional(part)?.ok_or_else(|| build_missing_part_error(part))
    }

    pub fn take_text(&mut self, part: &str) -> Result<Option<String>> {
        self.take_optional(part)?.map(|file| decode_field_text(part, &file)).transpose()
    }

    pub fn take_optional(&mut self, part: &str) -> Result<Option<File>> {
        match self.take_files(part) {
            files if files.len() > 1 => Err(Code::InvalidRequest
                .with_detail(format!("the form has more than one part `{part}`"))),
            mut files => Ok(files.pop()),
        }
    }

    fn take_files(&mut self, part: &str) -> Vec<File> {
        self.0.extract_if(.., |(name, _)| name == part).map(|(_, file)| file).collect()
    }

    pub fn into_options<T: DeserializeOwned>(self) -> Result<T> {
        let mut fields = form_urlencoded::Serializer::new(String::new());
        for (part, file) in &self.0 {
            fields.append_pair(part, &decode_field_text(part, file)?);
        }
        parse_form_fields(&fields.finish())
    }
}

fn build_missing_part_error(part: &str) -> Problem {
    Code::InvalidRequest.with_detail(format!("the form has no part `{part}`"))
}

fn decode_field_text(part: &str, field: &File) -> Result<String> {
    if field.name.is_some() {
        let detail = format!("unknown file part {}", quote_text(part));
        return Err(Code::InvalidRequest.with_detail(detail));
    }
    RECORD_BYTES.check(field.bytes.len())?;
    Ok(String::from_utf8_lossy(&field.bytes).into_owned())
}

/// A binary file.
#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct FilePart(Vec<u8>);
