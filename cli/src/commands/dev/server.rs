//! The loopback server: who may ask, and what each path answers.

use std::io::{self, Cursor, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};
use tiny_http::{Header, Method, Request, Server};

use super::site::Site;
use super::{assets, folder};
use crate::shell::{self, failure};

pub const INSPECTOR: &str = "/__webmcp/";
const BINDINGS: &str = "/webmcp/";
/// What follows this is a path on the server that `--server` names.
const RELAY: &str = "/__webmcp/server";
const DEFAULT_PORT: u16 = 4747;

/// Tools may fetch and style as they please, so this only keeps out foreign scripts and frames.
const INSPECTOR_POLICY: &str = "script-src 'self' 'wasm-unsafe-eval'; frame-ancestors 'none'";

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

/// A port that was asked for is the only one that will do; the default gives way to a free one.
pub fn listen(port: Option<u16>) -> Result<TcpListener> {
    let wanted = port.unwrap_or(DEFAULT_PORT);
    let error = match TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)) {
        Ok(listener) => return Ok(listener),
        Err(error) => error,
    };
    let (problem, other_remedy) = match error.kind() {
        ErrorKind::AddrInUse => ("already in use", "stop the program that has it"),
        // Windows sets ranges of ports aside for Hyper-V and WSL, and Unix the low ones for root.
        ErrorKind::PermissionDenied if wanted != 0 => ("reserved", "name another port"),
        _ => return Err(error).with_context(|| format!("could not listen on port {wanted}")),
    };
    if port.is_some() {
        bail!(failure(
            format!("port {wanted} is {problem}"),
            format!("{other_remedy}, or pass `--port 0` for any free port"),
        ));
    }
    shell::warning(format!("port {wanted} is {problem}, so another is taken"));
    listen(Some(0))
}

pub fn spawn(listener: TcpListener, site: Arc<Mutex<Site>>) -> Result<()> {
    let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let site = site.lock().expect("no thread panics with the site locked").clone();
            // A thread each, so that a slow download holds nobody up.
            thread::spawn(move || answer(&site, request));
        }
    });
    Ok(())
}

/// It fails when the browser has moved on, which is its right.
fn answer(site: &Site, request: Request) -> io::Result<()> {
    let response = if let Some(refusal) = refusal(&request) {
        refusal
    } else if let (Some(upstream), Some(path)) = (&site.upstream, relayed_path(&request)) {
        return upstream.relay(request, &path);
    } else if matches!(request.method(), Method::Get | Method::Head) {
        route(site, request.url())
    } else {
        plain(405, "Only GET and HEAD.").with_header(header("Allow", "GET, HEAD"))
    };
    request.respond(
        response
            .with_header(header("Cache-Control", "no-store"))
            .with_header(header("Cross-Origin-Resource-Policy", "same-origin"))
            .with_header(header("X-Content-Type-Options", "nosniff")),
    )
}

pub fn header_value<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    let found = request.headers().iter().find(|header| header.field.equiv(name));
    found.map(|header| header.value.as_str())
}

/// Only a call of `remote()` is relayed. No other site can send its header without asking first.
fn relayed_path(request: &Request) -> Option<String> {
    let path = request.url().strip_prefix(RELAY)?;
    let is_path = path.starts_with('/') && path.bytes().all(|byte| byte.is_ascii_graphic());
    let is_call =
        *request.method() == Method::Post && header_value(request, "Webmcp-Tool").is_some();
    (is_path && is_call).then(|| path.to_owned())
}

/// Any website can make a browser send requests to loopback, or point a name of its own there.
fn refusal(request: &Request) -> Option<Response> {
    let host = header_value(request, "Host").unwrap_or_default();
    if !is_loopback(host) {
        return Some(plain(403, "This server answers only as 127.0.0.1 or localhost."));
    }
    header_value(request, "Origin")
        .filter(|origin| origin.strip_prefix("http://") != Some(host))
        .map(|_| plain(403, "This server answers only its own pages."))
}

/// The port may be any, since a tunnel or a container can forward another one here.
fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}

fn route(site: &Site, url: &str) -> Response {
    let path = url.split_once('?').map_or(url, |(path, _query)| path);
    let found = if let Some(name) = path.strip_prefix(INSPECTOR) {
        inspector(site, name)
    } else if path == INSPECTOR.trim_end_matches('/') {
        Some(redirect(INSPECTOR))
    } else {
        bindings(site, path).or_else(|| page(site, path))
    };
    found.unwrap_or_else(|| match path {
        "/" => redirect(INSPECTOR),
        _ => plain(404, "Not found."),
    })
}

fn inspector(site: &Site, name: &str) -> Option<Response> {
    let name = if name.is_empty() { "index.html" } else { name };
    let body = match name {
        "status.json" => site.status().to_string(),
        "build.json" => site.build.summary.to_string(),
        _ => assets::find(name)?.to_owned(),
    };
    Some(file(name, body.into()).with_header(header("Content-Security-Policy", INSPECTOR_POLICY)))
}

fn bindings(site: &Site, path: &str) -> Option<Response> {
    let name = path.strip_prefix(BINDINGS)?;
    Some(file(name, site.build.files.get(name)?.clone()))
}

fn page(site: &Site, path: &str) -> Option<Response> {
    let found = folder::find(site.static_dir.as_deref()?, path)?;
    if found.is_dir() {
        // Relative links in its index.html need the slash.
        return Some(redirect(&format!("./{}/", path.rsplit('/').next()?)));
    }
    let mut body = std::fs::read(&found).ok()?;
    if mime_guess::from_path(&found).first() == Some(mime_guess::mime::TEXT_HTML) {
        // A script after `</html>` still runs, so the page needs no parsing.
        let source = format!("{INSPECTOR}reload.js?{}", site.page_version());
        body.extend(format!("\n<script type=\"module\" src=\"{source}\"></script>\n").bytes());
    }
    Some(file(&found.to_string_lossy(), body))
}

fn file(name: &str, body: Vec<u8>) -> Response {
    let mime = mime_guess::from_path(name).first_or_octet_stream();
    let is_utf8 = mime.type_() == mime_guess::mime::TEXT && str::from_utf8(&body).is_ok();
    let content_type = format!("{mime}{}", if is_utf8 { "; charset=utf-8" } else { "" });
    Response::from_data(body).with_header(header("Content-Type", &content_type))
}

fn plain(status: u16, message: &str) -> Response {
    Response::from_string(message).with_status_code(status)
}

fn redirect(location: &str) -> Response {
    plain(302, "").with_header(header("Location", location))
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("ours are ASCII, and so is a request line")
}
