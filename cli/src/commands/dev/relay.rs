//! Passes the inspector's `remote()` calls on to the one server that `--server` names.
//!
//! A page cannot call another port unless that server allows its origin, and then has no cookies.
//! Through here the server needs no change.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::str::FromStr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::Request;
use ureq::http::{self, Response, Uri};
use ureq::{Agent, BodyReader, Error};

use super::server::header_value;

/// Goes before the name of each header that the person typed, since no page may set `Cookie`.
const TYPED: &str = "inspector-";

/// How often a quiet call writes to the browser. Only a failed write shows that it was cancelled.
const PULSE: Duration = Duration::from_millis(100);

/// The user's own server.
#[derive(Clone, Debug, PartialEq)]
pub struct Upstream {
    origin: String,
    host: String,
    /// Where the inspector looks for a toolset, until it is told another path.
    path: String,
}

impl FromStr for Upstream {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        const WRONG: &str = "write the http:// address at which your server mounts `page()`, \
                             such as http://127.0.0.1:3000/tools";
        let url: Uri = url.parse().or(Err(WRONG))?;
        url.scheme_str().filter(|&scheme| scheme == "http").ok_or(WRONG)?;
        let host = url.host().filter(|host| !host.is_empty()).ok_or(WRONG)?;
        let port = url.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
        // `Uri` also takes a user's name, and a port that is no number.
        if url.authority().is_none_or(|it| *it != *format!("{host}{port}")) {
            return Err(WRONG);
        }
        let path = url.path_and_query().map(ToString::to_string).unwrap_or_default();
        Ok(Self { origin: format!("http://{host}{port}"), host: host.to_owned(), path })
    }
}

impl Upstream {
    /// `Server` in inspector/types.d.ts.
    pub fn summary(&self) -> Value {
        json!({ "origin": self.origin, "path": self.path })
    }

    /// Sends `request` to `path`, and its answer back as it arrives.
    pub fn relay(&self, mut request: Request, path: &str) -> io::Result<()> {
        // Cookies go by host and not by port, so these are the ones that the server would get anyway.
        let shares_cookies = header_value(&request, "Host")
            .and_then(|host| host.split(':').next())
            .is_some_and(|host| host.eq_ignore_ascii_case(&self.host));
        let mut body = Vec::new();
        request.as_reader().read_to_end(&mut body)?;
        let call = passed_headers(&request, shares_cookies)
            .uri(format!("{}{path}", self.origin))
            .body(body);

        let agent = agent();
        let mut browser = Browser { writer: request.into_writer(), agent: &agent };
        // A browser skips interim responses.
        match browser.wait(b"HTTP/1.1 102 Processing\r\n\r\n", || agent.run(call?)) {
            Ok(response) => {
                browser.head(&response, shares_cookies)?;
                if let Err(error) = browser.pass_lines(response.into_body().into_reader()) {
                    browser.chunk(self.cut_off(&error).as_bytes())?;
                }
            }
            Err(error) => {
                let (status, answer) = match was_not_sent(&error) {
                    true => (503, self.unavailable(&error.into_io())),
                    false => (200, self.cut_off(&error.into_io())),
                };
                let head = Response::builder().status(status).body(()).map_err(io::Error::other)?;
                browser.head(&head, false)?;
                browser.chunk(answer.as_bytes())?;
            }
        }
        browser.chunk(b"")
    }

    fn unavailable(&self, error: &io::Error) -> String {
        let error = format!("Could not reach {}: {error}.", self.origin);
        json!({ "error": error, "kind": "unavailable" }).to_string()
    }

    /// `remote()` reads this as a whole answer, or as the last line after some progress.
    fn cut_off(&self, error: &io::Error) -> String {
        let error = format!(
            "The answer from {} was cut off: {error}. If a tool was called, it may have run.",
            self.origin
        );
        json!({ "error": error, "kind": "unknown" }).to_string()
    }
}

/// Each call has its own, since shutting an agent down ends all of its calls.
fn agent() -> Agent {
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    config.build().new_agent()
}

/// Only a connection that was made can break.
fn was_not_sent(error: &Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
    match error {
        Error::Io(error) => !matches!(
            error.kind(),
            BrokenPipe | ConnectionAborted | ConnectionReset | TimedOut | UnexpectedEof
        ),
        error => !matches!(error, Error::Protocol(_) | Error::LargeResponseHeader(..)),
    }
}

/// Those of `remote()` and those that were typed. The relay itself frames and addresses the request.
fn passed_headers(request: &Request, shares_cookies: bool) -> http::request::Builder {
    let has_typed_cookie = header_value(request, "Inspector-Cookie").is_some();
    request.headers().iter().fold(http::Request::builder().method("POST"), |call, header| {
        let name = header.field.to_string().to_ascii_lowercase();
        let name = match name.strip_prefix(TYPED) {
            Some("host" | "content-length" | "transfer-encoding" | "connection") => return call,
            Some(typed) => typed,
            None if name == "cookie" && shares_cookies && !has_typed_cookie => &name,
            None if name.starts_with("webmcp-") || name == "accept" => &name,
            None if name == "content-type" => &name,
            None => return call,
        };
        call.header(name, header.value.as_str())
    })
}

/// The answer is written by hand, since tiny_http would hold its lines back until a buffer is full.
struct Browser<'a> {
    writer: Box<dyn Write + Send>,
    agent: &'a Agent,
}

impl Browser<'_> {
    /// Writes `filler` until `work` is done. If the browser has gone, this cancels the call.
    fn wait<T>(&mut self, filler: &[u8], work: impl FnOnce() -> T) -> T {
        let (working, done) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while done.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                    if self.writer.write_all(filler).and_then(|()| self.writer.flush()).is_err() {
                        self.agent.clone().shutdown();
                    }
                }
            });
            let _working = working;
            work()
        })
    }

    fn head<T>(&mut self, response: &Response<T>, shares_cookies: bool) -> io::Result<()> {
        write!(self.writer, "HTTP/1.1 {}\r\n", response.status())?;
        for (name, value) in response.headers() {
            if name == "content-type"
                || name == "retry-after"
                || name == "set-cookie" && shares_cookies
            {
                self.writer.write_all(
                    &[name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat(),
                )?;
            }
        }
        write!(self.writer, "Transfer-Encoding: chunked\r\nX-Content-Type-Options: nosniff\r\n\r\n")
    }

    /// A line that is cut off is not passed on.
    fn pass_lines(&mut self, body: BodyReader<'_>) -> io::Result<()> {
        let mut lines = BufReader::new(body).split(b'\n');
        // `remote()` skips blank lines.
        while let Some(line) = self.wait(b"1\r\n\n\r\n", || lines.next()) {
            self.chunk(&[&line?[..], b"\n"].concat())?;
        }
        Ok(())
    }

    /// An empty one ends the answer.
    fn chunk(&mut self, bytes: &[u8]) -> io::Result<()> {
        write!(self.writer, "{:x}\r\n", bytes.len())?;
        self.writer.write_all(bytes)?;
        self.writer.write_all(b"\r\n")?;
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::Upstream;

    #[test]
    fn reads_an_address() {
        for (origin, host, path) in [
            ("http://127.0.0.1:3000", "127.0.0.1", "/tools?a=b:c"),
            ("http://app.localhost", "app.localhost", "/"),
            ("http://[::1]:8", "[::1]", "/"),
        ] {
            let read = Upstream { origin: origin.into(), host: host.into(), path: path.into() };
            assert_eq!(format!("{origin}{path}").parse(), Ok(read));
        }
        for url in ["localhost:3000", "https://localhost", "http://", "http://a@b", "http://a:b"] {
            assert!(url.parse::<Upstream>().is_err(), "{url}");
        }
    }
}
