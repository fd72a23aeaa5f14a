//! Keeps other sites out. Any page in the browser can send requests to loopback, also under its own name.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src blob:; \
    frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

pub async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let is_own = |value: &HeaderValue, scheme: &str| {
        ["127.0.0.1", "localhost"].iter().any(|host| *value == format!("{scheme}{host}:{port}"))
    };
    let from_elsewhere = request.uri().path() != "/"
        && headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none");
    if from_elsewhere
        || !headers.get(header::HOST).is_some_and(|host| is_own(host, ""))
        || headers.get(header::ORIGIN).is_some_and(|origin| !is_own(origin, "http://"))
    {
        return (
            StatusCode::FORBIDDEN,
            format!("The studio answers only its own pages. Open http://127.0.0.1:{port}/"),
        )
            .into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
