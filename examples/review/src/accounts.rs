//! Who is calling: the subject and the scopes of a bearer token.

use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use webmcp_tool::http::Refusal;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Account {
    pub name: String,
    pub scopes: Vec<String>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    #[serde(default)]
    scope: String,
}

/// The JSON Web Tokens that this server takes.
pub struct Tokens {
    pub secret: String,
    pub issuer: String,
    /// This server's public origin.
    pub audience: String,
}

impl Tokens {
    pub fn verify(&self, request: &Parts) -> Result<Account, Refusal> {
        let refuse = |message| Refusal::new(StatusCode::UNAUTHORIZED, message);
        let token = bearer_token(request).ok_or_else(|| refuse("Sign in: send a bearer token."))?;

        let mut rules = Validation::new(Algorithm::HS256);
        rules.validate_nbf = true;
        // The library checks an issuer or an audience only where the token has one.
        rules.set_required_spec_claims(&["exp", "iss", "aud"]);
        rules.set_issuer(&[&self.issuer]);
        // An MCP client asks the issuer for a token to the one URL that it calls.
        rules.set_audience(&[&self.audience, &format!("{}{}", self.audience, request.uri.path())]);

        let key = DecodingKey::from_secret(self.secret.as_bytes())?;
        let verified = jsonwebtoken::decode(token, &key, &rules).map_err(|error| {
            tracing::warn!(?error, "a token was refused");
            match error.kind() {
                ErrorKind::ExpiredSignature => refuse("This token has expired. Sign in again."),
                _ => refuse("This token is not valid here."),
            }
        })?;
        let Claims { sub, scope } = verified.claims;
        Ok(Account { name: sub, scopes: scope.split_whitespace().map(String::from).collect() })
    }

    /// Signs a token that lasts eight hours. In production, an authorization server does this.
    pub fn issue(&self, name: &str, scopes: &[String]) -> Result<String, Error> {
        let claims = json!({
            "iss": self.issuer,
            "aud": self.audience,
            "sub": name,
            "scope": scopes.join(" "),
            "exp": jsonwebtoken::get_current_timestamp() + 8 * 60 * 60,
        });
        let key = EncodingKey::from_secret(self.secret.as_bytes())?;
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &key)
    }
}

fn bearer_token(request: &Parts) -> Option<&str> {
    let (scheme, token) = request.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("Bearer").then_some(token.trim())
}
