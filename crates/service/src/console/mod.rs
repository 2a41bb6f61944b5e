//! The web console, an in-process client of the API. Each page sends its requests through the API
//! router, so the API's roles, limits and audit log apply.

mod pages;
mod session;
mod views;

use std::time::Duration;

use axum::Router;
use axum::body::{Bytes, to_bytes};
use axum::extract::Request;
use axum::http::header;
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use phylocast_pages::console;
use tower_http::csrf::CsrfLayer;

use crate::api::with_security_headers;
use crate::problem::{Code, Problem, Result};
use crate::serving::Serving;

const HOME_PATH: &str = "/console/models";
const SIGN_IN_PATH: &str = "/console/sign-in";
/// Size limit for forms without file uploads.
const MAX_FORM_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Console {
    pub api: Router,
    pub serving: Serving,
    pub client_timeout: Duration,
}

impl Console {
    pub fn into_router(self) -> Router {
        let reject_cross_site = |_| {
            Code::Forbidden
                .with_detail("the console rejects form submissions from another site")
                .into_response()
        };
        let home = get(async || Redirect::to(HOME_PATH));
        Router::new()
            .route("/console", home.clone())
            .route("/console/", home)
            .route(
                SIGN_IN_PATH,
                get(async || Html(console::render_sign_in(None))).post(session::sign_in),
            )
            .route("/console/sign-out", post(session::sign_out))
            .merge(pages::build_routes())
            .route_layer(CsrfLayer::new().with_rejection_response(reject_cross_site))
            .route_layer(map_response(render_problem_page))
            .with_state(self)
    }

    async fn read_form_body(&self, request: Request) -> Result<Bytes> {
        let read_body = to_bytes(request.into_body(), MAX_FORM_BYTES);
        match tokio::time::timeout(self.client_timeout, read_body).await {
            Ok(result) => result.map_err(|_| {
                Code::BodyTooLarge
                    .with_detail(format!("the form body exceeds {MAX_FORM_BYTES} bytes"))
            }),
            Err(_) => Err(Code::RequestTimeout.with_detail(format!(
                "reading the form body timed out after {:?}",
                self.client_timeout
            ))),
        }
    }
}

/// Renders a `Problem` as an HTML page. The `Problem` stays in the response extensions for logging.
async fn render_problem_page(mut response: Response) -> Response {
    let Some(problem) = response.extensions().get::<Problem>().cloned() else {
        return with_security_headers(response);
    };
    if problem.code == Code::Unauthorized {
        return with_security_headers(Redirect::to(SIGN_IN_PATH));
    }
    let title = response.status().canonical_reason().unwrap_or_default();
    *response.body_mut() = console::render_error(title, &problem.detail).into();
    response.headers_mut().remove(header::CONTENT_LENGTH);
    with_security_headers(([(header::CONTENT_TYPE, "text/html; charset=utf-8")], response))
}
