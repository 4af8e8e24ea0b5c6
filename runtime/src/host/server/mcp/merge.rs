use std::future::ready;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::model::ErrorData;
use rmcp::service::RequestContext;

use super::confirm::Resumption;
use super::{ServeError, Views, routed};
use crate::host::server::served::{Host, Served};
use crate::toolset::catalog::Catalog;
use crate::{Provided, Servable};

/// Adds the tools of `toolset` to an rmcp server's router.
///
/// ```
/// use webmcp_tool::mcp::{self, rmcp::handler::server::router::tool::ToolRouter};
/// # /// Answers.
/// # #[webmcp_tool::webmcp_tool]
/// # fn ping() {}
/// # webmcp_tool::toolset!(Notes { ping });
/// # struct MyServer;
///
/// let mut router = ToolRouter::<MyServer>::new(); // or `MyServer::tool_router()`
/// mcp::merge(&mut router, Notes::new())?;
/// # Ok::<(), mcp::ServeError>(())
/// ```
///
/// Store the router, and name it in `#[tool_handler(router = self.router)]`.
///
/// Merge last: rmcp's own `+` and `add_route` replace a tool of the same name silently.
///
/// # Errors
///
/// If the router has a tool of the same name, a tool's definition has a problem, or the tools have
/// `scopes`, which a router's list cannot follow. The router is then unchanged.
/// Tools that have views need [`Views::merge`].
pub fn merge<S: Send + Sync + 'static>(
    router: &mut ToolRouter<S>,
    toolset: impl Servable<Provided = ()>,
) -> Result<(), ServeError> {
    merge_providing(router, toolset, |_, _| ready(Ok(())))
}

/// As [`merge`], for a toolset declared `with` a type.
///
/// `provide` builds that value for each call, from the rmcp server and the request, or refuses it.
///
/// # Errors
///
/// As [`merge`].
pub fn merge_providing<S, T, F>(
    router: &mut ToolRouter<S>,
    toolset: T,
    provide: impl Fn(&S, &RequestContext<RoleServer>) -> F + Send + Sync + 'static,
) -> Result<(), ServeError>
where
    S: Send + Sync + 'static,
    T: Servable,
    F: Future<Output = Result<T::Provided, ErrorData>> + Send + 'static,
{
    if Catalog::of(T::ERASED)?.has_views() {
        return Err(ServeError::UnservedViews);
    }
    Views::merge_providing(router, toolset, provide).map(drop)
}

impl Views {
    /// As [`merge`], for a toolset that has views.
    ///
    /// # Errors
    ///
    /// As [`merge`].
    pub fn merge<S: Send + Sync + 'static>(
        router: &mut ToolRouter<S>,
        toolset: impl Servable<Provided = ()>,
    ) -> Result<Self, ServeError> {
        Self::merge_providing(router, toolset, |_, _| ready(Ok(())))
    }

    /// As [`merge_providing`], for a toolset that has views.
    ///
    /// # Errors
    ///
    /// As [`merge`].
    pub fn merge_providing<S, T, F>(
        router: &mut ToolRouter<S>,
        toolset: T,
        provide: impl Fn(&S, &RequestContext<RoleServer>) -> F + Send + Sync + 'static,
    ) -> Result<Self, ServeError>
    where
        S: Send + Sync + 'static,
        T: Servable,
        F: Future<Output = Result<T::Provided, ErrorData>> + Send + 'static,
    {
        let mut host = Host::new(toolset)?;
        host.is_merged = true;
        host.require_scope_rule()?;
        let host = Arc::new(host);
        let names = host.listings().map(|tool| tool.name.to_string());
        let taken: Vec<_> = names.filter(|name| router.map.contains_key(name.as_str())).collect();
        if !taken.is_empty() {
            return Err(ServeError::Duplicate(taken));
        }
        let provide = Arc::new(provide);
        for tool in host.listings() {
            let (host, provide) = (host.clone(), Arc::clone(&provide));
            router.add_route(ToolRoute::new_dyn(tool.clone(), move |call| {
                let (host, provided) = (host.clone(), provide(call.service, &call.request_context));
                Box::pin(async move {
                    let served = Served::new(host, Provided::new(provided.await?));
                    let resumption =
                        Resumption { answers: call.input_responses, state: call.request_state };
                    routed::answer(
                        served,
                        &call.name,
                        call.arguments,
                        resumption,
                        call.request_context,
                    )
                    .await
                })
            }));
        }
        Ok(Self { catalog: host.catalog, served: None })
    }
}
