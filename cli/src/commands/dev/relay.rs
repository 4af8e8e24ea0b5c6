//! Passes the inspector's `remote()` calls on to the one server that `--server` names.
//!
//! A page cannot call another port unless that server allows its origin, and then has no cookies.
//! Through here the server needs no change.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Request, Response};

use super::server::header_value;

/// Goes before the name of each header that the person typed, since no page may set `Cookie`.
const TYPED: &str = "inspector-";

/// How often a quiet call writes to the browser. Only a failed write shows that it was cancelled.
const PULSE: Duration = Duration::from_millis(100);

/// The user's own server.
#[derive(Clone, Debug, PartialEq)]
pub struct Upstream {
    host: String,
    port: u16,
    /// Where the inspector looks for a toolset, until it is told another path.
    path: String,
}

impl FromStr for Upstream {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        const WRONG: &str = "write the http:// address at which your server mounts `page()`, \
                             such as http://127.0.0.1:3000/tools";
        let rest = url.strip_prefix("http://").ok_or(WRONG)?;
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, port.parse().or(Err(WRONG))?),
            _ => (authority, 80),
        };
        let is_in_host = |c: char| c.is_ascii_alphanumeric() || "-._[:]".contains(c);
        if host.is_empty() || !host.chars().all(is_in_host) {
            return Err(WRONG);
        }
        Ok(Self { host: host.to_ascii_lowercase(), port, path: path.to_owned() })
    }
}

impl Upstream {
    /// `Server` in inspector/types.d.ts.
    pub fn summary(&self) -> Value {
        json!({ "origin": format!("http://{}", self.address()), "path": self.path })
    }

    fn address(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// Sends `request` to `path`, and its answer back as it arrives.
    pub fn relay(&self, mut request: Request, path: &str) -> io::Result<()> {
        // Cookies go by host and not by port, so these are the ones that the server would get anyway.
        let shares_cookies = header_value(&request, "Host")
            .and_then(|host| host.split(':').next())
            .is_some_and(|host| host.eq_ignore_ascii_case(&self.host));
        let mut body = Vec::new();
        request.as_reader().read_to_end(&mut body)?;
        // In HTTP/1.0 an answer has no framing: it ends when the connection does.
        let head = format!(
            "POST {path} HTTP/1.0\r\nHost: {}\r\nContent-Length: {}\r\n{}\r\n",
            self.address(),
            body.len(),
            passed_headers(&request, shares_cookies),
        );
        let server = match TcpStream::connect(self.address()) {
            Ok(server) => server,
            Err(error) => {
                let error = format!("Nothing answers at {}: {error}.", self.address());
                let body = json!({ "error": error, "kind": "unavailable" }).to_string();
                return request.respond(Response::from_string(body).with_status_code(503));
            }
        };
        let lines = exchange(server.try_clone()?, [head.into_bytes(), body].concat());
        let outcome = answer(&lines, &mut request.into_writer(), shares_cookies);
        // If the browser has gone, this is what cancels the call.
        server.shutdown(Shutdown::Both).and(outcome)
    }
}

/// Those of `remote()` and those that were typed. The relay itself frames and addresses the request.
fn passed_headers(request: &Request, shares_cookies: bool) -> String {
    let has_typed_cookie = header_value(request, "Inspector-Cookie").is_some();
    let passed = request.headers().iter().filter_map(|header| {
        let name = header.field.to_string().to_ascii_lowercase();
        let name = match name.strip_prefix(TYPED) {
            Some("host" | "content-length" | "transfer-encoding" | "connection") => return None,
            Some(typed) => typed,
            None if name == "cookie" && shares_cookies && !has_typed_cookie => &name,
            None if name.starts_with("webmcp-") || name == "accept" => &name,
            None if name == "content-type" => &name,
            None => return None,
        };
        let line = format!("{name}: {}", header.value);
        (!line.contains(['\r', '\n'])).then(|| line + "\r\n")
    });
    passed.collect()
}

/// Sends `message`, and gives each line of the answer.
fn exchange(mut server: TcpStream, message: Vec<u8>) -> Receiver<Vec<u8>> {
    let (sender, lines) = mpsc::sync_channel(0);
    thread::spawn(move || {
        // A server that refuses a call may answer without reading all of it.
        let _ = server.write_all(&message);
        let mut lines = BufReader::new(server).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });
    lines
}

fn answer(
    lines: &Receiver<Vec<u8>>,
    browser: &mut impl Write,
    shares_cookies: bool,
) -> io::Result<()> {
    let mut head = Vec::new();
    // A browser skips interim responses, and `remote()` skips blank lines.
    while let Some(line) = next_line(lines, browser, b"HTTP/1.1 100 Continue\r\n\r\n")?
        && !line.trim_ascii().is_empty()
    {
        head.push(String::from_utf8_lossy(line.trim_ascii()).into_owned());
    }
    let status = head.first().and_then(|line| line.split(' ').nth(1)?.parse::<u16>().ok());
    write!(browser, "HTTP/1.1 {} \r\nTransfer-Encoding: chunked\r\n", status.unwrap_or(502))?;
    for line in &head {
        let name = line.split(':').next().unwrap_or_default().to_ascii_lowercase();
        if name == "content-type" || name == "retry-after" || name == "set-cookie" && shares_cookies
        {
            write!(browser, "{line}\r\n")?;
        }
    }
    browser.write_all(b"X-Content-Type-Options: nosniff\r\n\r\n")?;
    while let Some(line) = next_line(lines, browser, b"1\r\n\n\r\n")? {
        write!(browser, "{:x}\r\n", line.len() + 1)?;
        browser.write_all(&line)?;
        browser.write_all(b"\n\r\n")?;
    }
    browser.write_all(b"0\r\n\r\n")?;
    browser.flush()
}

/// Writes `filler` to the browser for as long as the server is quiet.
fn next_line(
    lines: &Receiver<Vec<u8>>,
    browser: &mut impl Write,
    filler: &[u8],
) -> io::Result<Option<Vec<u8>>> {
    loop {
        browser.flush()?;
        match lines.recv_timeout(PULSE) {
            Err(RecvTimeoutError::Timeout) => browser.write_all(filler)?,
            line => return Ok(line.ok()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Upstream;

    #[test]
    fn reads_an_address() {
        for (url, host, port, path) in [
            ("http://127.0.0.1:3000/tools?a=b:c", "127.0.0.1", 3000, "/tools?a=b:c"),
            ("http://App.localhost", "app.localhost", 80, ""),
            ("http://[::1]/", "[::1]", 80, "/"),
            ("http://[::1]:8/", "[::1]", 8, "/"),
        ] {
            assert_eq!(url.parse(), Ok(Upstream { host: host.into(), port, path: path.into() }));
        }
        for url in ["localhost:3000", "https://localhost", "http://", "http://a@b", "http://a:b"] {
            assert!(url.parse::<Upstream>().is_err(), "{url}");
        }
    }
}
