//! The one way from the user's own exports to the page.

use crate::api::Shared;

impl<S> Shared<S> {
    /// Gives the state to the page, and returns its id for the `build` option of `wasm()`.
    ///
    /// Return the id from your own `#[wasm_bindgen]` function. Outside a module that
    /// `cargo webmcp` built there is no page to take it, and the id is 0.
    pub fn hand_over(self) -> u32
    where
        S: 'static,
    {
        #[cfg(all(feature = "exports", target_family = "wasm"))]
        return super::wasm::hand_over(Box::new(self));
        #[cfg(not(all(feature = "exports", target_family = "wasm")))]
        0
    }
}
