//! Reads the settings that the README lists, and then serves the app or prints a token.

use std::env;
use std::error::Error;

use review::{App, Database, Tokens};
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let address = setting("ADDRESS", "127.0.0.1:3000");
    match Vec::from_iter(env::args().skip(1)).as_slice() {
        [] => {
            let listener = TcpListener::bind(address).await?;
            let app = App {
                tokens: tokens(&listener.local_addr()?.to_string())?,
                database: Database::open(setting("DATABASE", "review.sqlite"))?,
                calls_per_minute: setting("CALLS_PER_MINUTE", "600").parse()?,
            };
            review::serve(app, listener).await
        }
        [command, name, scopes @ ..] if command == "token" && !scopes.is_empty() => {
            println!("{}", tokens(&address)?.issue(name, scopes)?);
            Ok(())
        }
        _ => Err("Usage: review [token NAME SCOPE...]".into()),
    }
}

fn tokens(address: &str) -> Result<Tokens, &'static str> {
    let secret = setting("TOKEN_SECRET", "");
    if secret.len() < 32 {
        return Err("Set TOKEN_SECRET to 32 random characters or more: openssl rand -hex 32");
    }
    let url = setting("PUBLIC_URL", &format!("http://{address}"));
    let origin = url.trim_end_matches('/');
    Ok(Tokens { secret, issuer: setting("ISSUER", origin), audience: origin.to_owned() })
}

fn setting(name: &str, default: &str) -> String {
    env::var(name).unwrap_or_else(|_| default.to_owned())
}
