//! An rmcp handler behind our server, for resources and prompts.

use futures_util::future::BoxFuture;
use rmcp::model::{
    CompleteRequestParams, CompleteResult, ErrorData, GetPromptRequestParams, GetPromptResponse,
    ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};

macro_rules! requests {
    ($($method:ident($request:ty) -> $result:ty;)*) => {
        /// The part of `ServerHandler` that is passed on, in a form that can be boxed.
        pub(super) trait Fallback: Send + Sync {
            fn info(&self) -> ServerConfig;

            $(fn $method(
                &self,
                request: $request,
                context: RequestContext<RoleServer>,
            ) -> BoxFuture<'_, Result<$result, ErrorData>>;)*
        }

        impl<H: ServerHandler> Fallback for H {
            fn info(&self) -> ServerConfig {
                self.get_info()
            }

            $(fn $method(
                &self,
                request: $request,
                context: RequestContext<RoleServer>,
            ) -> BoxFuture<'_, Result<$result, ErrorData>> {
                Box::pin(ServerHandler::$method(self, request, context))
            })*
        }
    };
}

requests! {
    list_resources(Option<PaginatedRequestParams>) -> ListResourcesResult;
    list_resource_templates(Option<PaginatedRequestParams>) -> ListResourceTemplatesResult;
    read_resource(ReadResourceRequestParams) -> ReadResourceResponse;
    list_prompts(Option<PaginatedRequestParams>) -> ListPromptsResult;
    get_prompt(GetPromptRequestParams) -> GetPromptResponse;
    complete(CompleteRequestParams) -> CompleteResult;
}

/// Has no resources and no prompts, and says so in rmcp's words.
pub(super) struct NoFallback;

impl ServerHandler for NoFallback {}
