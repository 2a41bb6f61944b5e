//! Sign-in, and API calls with the key from the browser's cookie.
//!
//! The cookie holds the API key itself, so there is no server-side session to store, and none can
//! outlive a revoked key.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use phylocast_pages::console::{self, SessionUser};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tower::ServiceExt;

use super::{Console, HOME_PATH, SIGN_IN_PATH};
use crate::access::Role;
use crate::api::{RequestId, parse_form_fields};
use crate::problem::{Code, Problem, Result, run_blocking};

const COOKIE_PREFIX: &str = "phylocast_key=";
const COOKIE_ATTRIBUTES: &str = "Path=/console; HttpOnly; SameSite=Strict";

pub struct Session {
    pub user: SessionUser,
    api: Router,
    key: String,
    request_id: RequestId,
}

pub async fn sign_in(State(console): State<Console>, request: Request) -> Result<Response> {
    #[derive(Deserialize)]
    struct SignInForm {
        key: String,
    }
    // TLS terminates at a proxy, so only the `Origin` header shows whether HTTPS was used.
    let origin = request.headers().get(header::ORIGIN);
    let is_secure = origin.is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    let SignInForm { key } =
        parse_form_fields(&String::from_utf8_lossy(&console.read_form_body(request).await?))?;
    match console.serving.authenticate(key.trim(), String::new()).await {
        Err(problem) if problem.code == Code::Unauthorized => {
            let page = console::render_sign_in(Some("The API key is unknown or revoked."));
            return Ok((StatusCode::FORBIDDEN, Html(page)).into_response());
        }
        result => result?,
    };
    let secure = if is_secure { "; Secure" } else { "" };
    let cookie = format!("{COOKIE_PREFIX}{}; {COOKIE_ATTRIBUTES}{secure}", hex::encode(key.trim()));
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(HOME_PATH)).into_response())
}

pub async fn sign_out() -> impl IntoResponse {
    (
        [(header::SET_COOKIE, format!("{COOKIE_PREFIX}; {COOKIE_ATTRIBUTES}; Max-Age=0"))],
        Redirect::to(SIGN_IN_PATH),
    )
}

fn parse_key_cookie(parts: &Parts) -> Option<String> {
    let lines = parts.headers.get_all(header::COOKIE).into_iter();
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let value =
        cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(COOKIE_PREFIX.as_bytes()))?;
    String::from_utf8(hex::decode(value).ok()?).ok()
}

impl FromRequestParts<Console> for Session {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self> {
        let key = parse_key_cookie(parts).ok_or_else(|| {
            Code::Unauthorized.with_detail("the session cookie is missing or invalid")
        })?;
        let caller = console.serving.authenticate(&key, String::new()).await?;
        let user = SessionUser {
            key_name: caller.actor.key_name,
            can_train: caller.role >= Role::Train,
            can_promote: caller.role >= Role::Admin,
        };
        let request_id = parts.extensions.remove().unwrap_or_default();
        Ok(Self { user, api: console.api.clone(), key, request_id })
    }
}

impl Session {
    pub async fn get<T: DeserializeOwned + Send + 'static>(&self, path: &str) -> Result<T> {
        parse_response(self.get_response(path).await?).await
    }

    /// Returns the API response unparsed.
    pub async fn get_response(&self, path: &str) -> Result<Response> {
        self.send_request(Method::GET, path, Request::default()).await
    }

    /// Forwards the body and content type of `original_request`. The body is not read until the API
    /// has authorised the request.
    pub async fn post<T: DeserializeOwned + Send + 'static>(
        &self,
        path: &str,
        original_request: Request,
    ) -> Result<T> {
        parse_response(self.send_request(Method::POST, path, original_request).await?).await
    }

    async fn send_request(
        &self,
        method: Method,
        path: &str,
        original_request: Request,
    ) -> Result<Response> {
        let content_type = original_request.headers().get(header::CONTENT_TYPE).cloned();
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(header::AUTHORIZATION, format!("Bearer {}", self.key))
            .header(
                header::CONTENT_TYPE,
                content_type.unwrap_or(HeaderValue::from_static("application/json")),
            )
            .extension(self.request_id.clone())
            .body(original_request.into_body());
        let Ok(mut response) = self.api.clone().oneshot(request.map_err(Problem::internal)?).await;
        response.extensions_mut().remove::<Problem>().map_or(Ok(response), Err)
    }
}

async fn parse_response<T: DeserializeOwned + Send + 'static>(
    response: Response<Body>,
) -> Result<T> {
    let json = to_bytes(response.into_body(), usize::MAX).await.map_err(Problem::internal)?;
    run_blocking(move || serde_json::from_slice(&json).map_err(Problem::internal)).await
}
