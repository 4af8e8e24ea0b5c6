use std::future::ready;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::IntoResponse as _;
use futures_util::future::BoxFuture;
use rmcp::model::Implementation;

use super::guard::Guard;
use super::mcp::Mcp;
use super::service::{Admit, Protocol};
use super::{Endpoint, Refusal, ServeError};
use crate::host::server::Host;
use crate::{Provided, Servable};

type Provide<P> = dyn Fn(&mut Parts) -> BoxFuture<'_, Result<P, Refusal>> + Send + Sync;
type IsVisible<P> = dyn Fn(&P, &str) -> bool + Send + Sync;

/// How a toolset is served over HTTP. [`mcp`](Self::mcp) and [`page`](Self::page) make the
/// services, which share the toolset's state.
///
/// By default they answer only at a loopback host, and to no page of another origin.
pub struct Endpoints<T: Servable> {
    host: Host<T>,
    provide: Arc<Provide<T::Provided>>,
    rules: Vec<Arc<IsVisible<T::Provided>>>,
    guard: Guard,
    identity: Option<Arc<Implementation>>,
}

impl<T: Servable<Provided = ()>> Endpoints<T> {
    /// # Errors
    ///
    /// If a tool's schema cannot be served, or disagrees with serde.
    pub fn new(toolset: T) -> Result<Self, ServeError> {
        Self::providing(toolset, |()| ready(Ok(())))
    }
}

impl<T: Servable> Endpoints<T> {
    /// For a toolset declared `with` a type: `provide` builds that value for each request, or
    /// refuses the request. It runs before the body is read.
    ///
    /// Its parameter is any axum extractor of a request's parts, such as `Path<u32>`,
    /// `Extension<User>`, `HeaderMap` or `Parts`, or a tuple of them.
    ///
    /// # Errors
    ///
    /// As [`Endpoints::new`].
    pub fn providing<E, F>(
        toolset: T,
        provide: impl Fn(E) -> F + Send + Sync + 'static,
    ) -> Result<Self, ServeError>
    where
        E: FromRequestParts<()> + Send,
        F: Future<Output = Result<T::Provided, Refusal>> + Send,
    {
        let provide = Arc::new(provide);
        Ok(Self {
            host: Host::new(toolset)?,
            provide: Arc::new(move |request| {
                let provide = Arc::clone(&provide);
                Box::pin(async move {
                    let extracted = E::from_request_parts(request, &()).await;
                    match extracted.map_err(|rejection| rejection.into_response()) {
                        Ok(extracted) => provide(extracted).await,
                        Err(response) => Err(Refusal::from_response(response).await),
                    }
                })
            }),
            rules: Vec::new(),
            guard: Guard::default(),
            identity: None,
        })
    }

    /// Lists and runs only the tools that `is_visible` accepts, given the request's provided value
    /// and the tool's name. To the client, the others do not exist. A second rule narrows the first.
    #[must_use]
    pub fn visible(
        mut self,
        is_visible: impl Fn(&T::Provided, &str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Arc::new(is_visible));
        self
    }

    /// Also answers at this host, such as `app.example.com`, and to the pages served there.
    /// With a port, only at that port.
    ///
    /// # Panics
    ///
    /// If `host` is not a host name or address, with or without a port.
    #[must_use]
    #[track_caller]
    pub fn allow_host(mut self, host: impl AsRef<str>) -> Self {
        self.guard.allow_host(host.as_ref());
        self
    }

    /// Also answers pages of this origin, such as `http://localhost:5173`. Unless they come through
    /// a proxy, the browser will want the app's CORS layer to agree.
    ///
    /// # Panics
    ///
    /// If `origin` is not a scheme and a host, with or without a port.
    #[must_use]
    #[track_caller]
    pub fn allow_origin(mut self, origin: impl AsRef<str>) -> Self {
        self.guard.allow_origin(origin.as_ref());
        self
    }

    /// Sets what MCP clients call the server. By default it has the toolset's name.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.identity = Some(Arc::new(Implementation::new(name, version)));
        self
    }

    /// The service for MCP clients: streamable HTTP, in every revision.
    pub fn mcp(&self) -> Endpoint {
        self.endpoint(Protocol::Mcp(Mcp::new(self.identity.clone())))
    }

    /// The service that the bindings' `remote(url)` calls.
    pub fn page(&self) -> Endpoint {
        self.endpoint(Protocol::Page)
    }

    fn endpoint(&self, protocol: Protocol) -> Endpoint {
        let endpoints = Arc::new(self.clone());
        let admit: Box<Admit> = Box::new(move |request| {
            let endpoints = Arc::clone(&endpoints);
            Box::pin(async move {
                let provided = Provided::new((endpoints.provide)(request).await?);
                let served = endpoints.host.serve(provided.clone());
                Ok(served
                    .only(move |name| endpoints.rules.iter().all(|rule| rule(&provided, name))))
            })
        });
        Endpoint::new(self.guard.clone(), admit, protocol)
    }
}

impl<T: Servable> Clone for Endpoints<T> {
    fn clone(&self) -> Self {
        Self {
            host: self.host.clone(),
            provide: Arc::clone(&self.provide),
            rules: self.rules.clone(),
            guard: self.guard.clone(),
            identity: self.identity.clone(),
        }
    }
}
