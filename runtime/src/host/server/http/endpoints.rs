use std::future::ready;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::IntoResponse as _;
use futures_util::future::BoxFuture;

use super::guard::Guard;
use super::oauth::OAuth;
use super::service::{Admit, Protocol, Stages};
use super::{Endpoint, Refusal, ServeError};
use crate::host::server::served::{Host, Served};
use crate::host::server::settings::{self, Rule};
use crate::{Provided, Servable};

type Provide<P> = dyn Fn(&mut Parts) -> BoxFuture<'_, Result<P, Refusal>> + Send + Sync;
type Identify<P> = dyn Fn(&P) -> String + Send + Sync;

/// How a toolset is served over HTTP. [`mcp`](Self::mcp) and [`page`](Self::page) make the
/// services, which share the toolset's state.
///
/// By default they answer only at a loopback host, and to no page of another origin.
///
/// ```
/// use axum::{Extension, Router};
/// use webmcp_tool::http::Endpoints;
/// use webmcp_tool::{Provided, toolset, webmcp_tool};
///
/// /// Your auth layer puts this in the request.
/// #[derive(Clone)]
/// pub struct User {
///     name: String,
/// }
///
/// /// Says who is signed in.
/// #[webmcp_tool(read_only)]
/// pub fn who_am_i(user: Provided<User>) -> String {
///     user.name.clone()
/// }
///
/// toolset!(pub Account with User { who_am_i });
///
/// let provide = |Extension(user): Extension<User>| async { Ok(user) };
/// let account = Endpoints::providing(Account::new(), provide)?.allow_host("app.example.com");
/// let app: Router = Router::new().route_service("/mcp", account.mcp());
/// # Ok::<(), webmcp_tool::http::ServeError>(())
/// ```
pub struct Endpoints<T: Servable> {
    host: Host,
    provide: Arc<Provide<T::Provided>>,
    identify: Option<Arc<Identify<T::Provided>>>,
    guard: Guard,
    oauth: Option<Arc<OAuth>>,
}

impl<T: Servable<Provided = ()>> Endpoints<T> {
    /// Serves a toolset that has no `with`.
    ///
    /// # Errors
    ///
    /// If a tool's schema cannot be served.
    pub fn new(toolset: T) -> Result<Self, ServeError> {
        Self::providing(toolset, |()| ready(Ok(())))
    }
}

impl<T: Servable> Endpoints<T> {
    /// Serves a toolset declared `with` a type. `provide` builds that value for each request, or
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
        Self::providing_with_state(toolset, (), provide)
    }

    /// As [`providing`](Self::providing), for a provider that takes axum's `State<S>`, or another
    /// extractor that needs it. Give it the state that your router has.
    ///
    /// # Errors
    ///
    /// As [`Endpoints::new`].
    pub fn providing_with_state<S, E, F>(
        toolset: T,
        state: S,
        provide: impl Fn(E) -> F + Send + Sync + 'static,
    ) -> Result<Self, ServeError>
    where
        S: Send + Sync + 'static,
        E: FromRequestParts<S> + Send,
        F: Future<Output = Result<T::Provided, Refusal>> + Send,
    {
        let shared = Arc::new((state, provide));
        Ok(Self {
            host: Host::new(toolset)?,
            provide: Arc::new(move |request| {
                let shared = Arc::clone(&shared);
                Box::pin(async move {
                    let (state, provide) = &*shared;
                    let extracted = E::from_request_parts(request, state).await;
                    match extracted.map_err(|rejection| rejection.into_response()) {
                        Ok(extracted) => provide(extracted).await,
                        Err(response) => Err(Refusal::from_response(response).await),
                    }
                })
            }),
            identify: None,
            guard: Guard::default(),
            oauth: None,
        })
    }

    fn host(&mut self) -> &mut Host {
        &mut self.host
    }

    settings::methods!();

    /// Says whether a request's provided value has a scope. A caller is offered only the tools whose
    /// `scopes` it has all of, and gets a 403 for any other.
    ///
    /// # Panics
    ///
    /// If no tool has `scopes`.
    #[must_use]
    #[track_caller]
    pub fn scopes(
        mut self,
        has_scope: impl Fn(&T::Provided, &str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.host.check_scopes_by(erase(has_scope));
        self
    }

    /// Tells clients where to get a token, through [`metadata`](Self::metadata) and in the challenge
    /// of every 401 and 403. Verifying a token is the provider's job.
    ///
    /// `origin` is this server's public one, and `issuers` are the URLs of the authorization servers.
    ///
    /// # Panics
    ///
    /// If `origin` is not a scheme and a host, or if there is no issuer.
    #[must_use]
    #[track_caller]
    pub fn oauth(
        mut self,
        origin: impl AsRef<str>,
        issuers: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let issuers = issuers.into_iter().map(Into::into).collect();
        self.oauth = Some(Arc::new(OAuth::new(
            origin.as_ref(),
            issuers,
            self.host.scopes().unwrap_or_default(),
        )));
        self
    }

    /// Names the caller, such as by a user's id. Only the same caller can confirm or cancel a call.
    ///
    /// By default callers are told apart by their `Authorization`, `Cookie` and `X-Api-Key` headers,
    /// so one whose token is renewed in the middle of a call counts as another.
    #[must_use]
    pub fn identify(
        mut self,
        name: impl Fn(&T::Provided) -> String + Send + Sync + 'static,
    ) -> Self {
        self.identify = Some(Arc::new(name));
        self
    }

    /// Lists and runs only the tools that `is_visible` accepts, given the request's provided value
    /// and the tool's name. To the client, the others do not exist. A second rule narrows the first.
    #[must_use]
    pub fn visible(
        mut self,
        is_visible: impl Fn(&T::Provided, &str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.host.settings.visible.push(erase(is_visible));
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

    /// Also answers pages of this origin, such as `http://localhost:5173`, and their CORS preflights.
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

    /// The service for MCP clients: streamable HTTP, in every revision.
    ///
    /// # Panics
    ///
    /// If the tools have `scopes`, and [`scopes`](Self::scopes) was not called.
    #[track_caller]
    pub fn mcp(&self) -> Endpoint {
        self.endpoint(Protocol::Mcp(Arc::default()))
    }

    /// The service that the bindings' `remote(url)` calls.
    ///
    /// # Panics
    ///
    /// As [`mcp`](Self::mcp).
    #[track_caller]
    pub fn page(&self) -> Endpoint {
        self.endpoint(Protocol::Page)
    }

    /// The service for OAuth's protected resource metadata. Mount it at
    /// `/.well-known/oauth-protected-resource/{*path}`.
    ///
    /// # Panics
    ///
    /// If [`oauth`](Self::oauth) was not called.
    #[track_caller]
    pub fn metadata(&self) -> Endpoint {
        assert!(
            self.oauth.is_some(),
            "`metadata()` has nothing to serve; call `.oauth(origin, issuers)` first"
        );
        self.endpoint(Protocol::Metadata)
    }

    /// Waits for `stop`, such as [`signal()`](super::signal), and then for the calls to end. Give it to
    /// axum's `with_graceful_shutdown`.
    ///
    /// New calls get a 503, open questions end, and writes finish, also those whose client has gone.
    pub fn shutdown_on<F: Future<Output = ()>>(
        &self,
        stop: F,
    ) -> impl Future<Output = ()> + use<T, F> {
        let (lifecycle, time) = (self.host.lifecycle.clone(), self.host.settings.time_to_finish);
        async move {
            stop.await;
            lifecycle.stop(time).await;
        }
    }

    #[track_caller]
    fn endpoint(&self, protocol: Protocol) -> Endpoint {
        if let Err(error) = self.host.require_scope_rule() {
            panic!("{error}");
        }
        let shared = Arc::new((
            Arc::new(self.host.clone()),
            Arc::clone(&self.provide),
            self.identify.clone(),
        ));
        let admit: Box<Admit> = Box::new(move |request| {
            let shared = Arc::clone(&shared);
            Box::pin(async move {
                let (host, provide, identify) = &*shared;
                let provided = provide(request).await?;
                let identity = identify.as_ref().map(|identify| identify(&provided));
                Ok((Served::new(Arc::clone(host), Provided::new(provided)), identity))
            })
        });
        Endpoint(Arc::new(Stages {
            guard: self.guard.clone(),
            oauth: self.oauth.clone(),
            admit,
            protocol,
        }))
    }
}

fn erase<P: 'static>(rule: impl Fn(&P, &str) -> bool + Send + Sync + 'static) -> Arc<Rule> {
    Arc::new(move |provided, name| {
        provided.downcast_ref::<Provided<P>>().is_some_and(|it| rule(it, name))
    })
}

impl<T: Servable> Clone for Endpoints<T> {
    fn clone(&self) -> Self {
        Self {
            host: self.host.clone(),
            provide: Arc::clone(&self.provide),
            identify: self.identify.clone(),
            guard: self.guard.clone(),
            oauth: self.oauth.clone(),
        }
    }
}
