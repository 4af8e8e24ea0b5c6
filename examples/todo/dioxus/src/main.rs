//! The to-do list as a Dioxus page. Run it with `trunk serve`.

#[cfg(target_family = "wasm")]
mod app;

fn main() {
    #[cfg(target_family = "wasm")]
    app::launch();
}
