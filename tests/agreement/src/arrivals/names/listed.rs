crate::support::inputs! {
    pub struct Listed { #[schemars(length(max = 2))] map: super::Map }
}
