crate::support::inputs! {
    pub struct Parcel { #[schemars(length(max = 2))] map: super::super::Map }
}
