//! Authentication and authorisation middleware: requires a valid key with the role that the OpenAPI
//! specification declares for the route.
//!
//! Handlers then extract the [`Caller`], or only its [`Project`].

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{FromRequestParts, MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;
use tracing::Span;
use tracing::field::display;

use super::request_body::{BodyLimiter, extract_idempotency_key};
use super::telemetry::RequestId;
use crate::access::{Caller, Project, Role};
use crate::cli::RequestLimits;
use crate::concurrency::ConcurrencyLimiter;
use crate::problem::{Code, Problem, Result};
use crate::serving::Serving;

pub struct AuthState {
    serving: Serving,
    body_limiter: BodyLimiter,
    /// Limits concurrent uploads and job validations, each of which loads a whole data set into
    /// memory.
    upload_limiter: ConcurrencyLimiter,
    /// Required roles by path. Public routes have no role.
    roles: HashMap<String, Vec<(Method, Role)>>,
}

impl AuthState {
    pub fn new(serving: Serving, limits: &RequestLimits, specification: &Value) -> Self {
        let parse_role = |(method, operation): (&String, &Value)| {
            let security = operation.get("security").unwrap_or(&specification["security"]);
            let role = Role::deserialize(&security[0].get("key")?[0])
                .expect("each route declares a valid role");
            Some((method.to_uppercase().parse().expect("each route has a valid method"), role))
        };
        let paths = specification["paths"].as_object().into_iter().flatten();
        let roles = paths.map(|(path, operations)| {
            (
                path.clone(),
                operations.as_object().into_iter().flatten().filter_map(parse_role).collect(),
            )
        });
        Self {
            serving,
            body_limiter: BodyLimiter::new(limits),
            upload_limiter: ConcurrencyLimiter::new(8),
            roles: roles.collect(),
        }
    }

    fn get_required_role(&self, request: &Request) -> Option<Role> {
        let method = if request.method() == Method::HEAD { &Method::GET } else { request.method() };
        let roles = self.roles.get(request.extensions().get::<MatchedPath>()?.as_str())?;
        roles.iter().find(|(route_method, _)| route_method == method).map(|&(_, role)| role)
    }
}

pub async fn authorize_request(
    auth: State<Arc<AuthState>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some(role) = auth.get_required_role(&request) else { return Ok(next.run(request).await) };
    let (mut parts, body) = request.into_parts();
    let RequestId(request_id) = parts.extensions.remove().unwrap_or_default();
    let mut caller =
        auth.serving.authenticate(parse_bearer_key(&parts.headers)?, request_id).await?;
    caller.require_role(role)?;
    Span::current().record("key_id", display(caller.actor.key_id));

    let (body, _reservation) = auth.body_limiter.read_body(body).await?;
    let needs_permit = role == Role::Train && !body.is_empty();
    let _permit = if needs_permit { Some(auth.upload_limiter.acquire().await?) } else { None };
    caller.idempotency_key = extract_idempotency_key(&parts, &body).await?;
    parts.extensions.insert(caller);
    Ok(next.run(Request::from_parts(parts, body.into())).await)
}

fn parse_bearer_key(headers: &HeaderMap) -> Result<&str> {
    let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    match value.and_then(|value| value.split_once(' ')) {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => Ok(key.trim()),
        _ => Err(Code::Unauthorized.with_detail("send a key as `Authorization: Bearer KEY`")),
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts
            .extensions
            .remove()
            .ok_or_else(|| Problem::internal("a route is missing the authorisation middleware"))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Project {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Caller::from_request_parts(parts, state).await.map(|caller| caller.project)
    }
}
