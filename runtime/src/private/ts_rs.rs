//! Finds the parameters and outputs whose types ts-rs exports, for the feature `ts-rs`.
//!
//! `Candidate::<T>::NEW.counterpart(..)` is the inherent method if `T: TS`, and the trait's if not.

use std::marker::PhantomData;

use schemars::JsonSchema;
use schemars::generate::Contract;
use ts_rs::{Config, Dependency, TS, TypeVisitor};

use super::output::Sent;
use crate::toolset::schemas::Generator;
use webmcp_tool_core::description::{Counterpart, TsRsImport};

/// Cargo's `[env]` table is where ts-rs tells its users to set this, and it reaches rustc too.
const EXPORT_DIR: &str = match option_env!("TS_RS_EXPORT_DIR") {
    Some(dir) => dir,
    None => "bindings",
};

pub struct Candidate<T>(PhantomData<fn() -> T>);

impl<T> Candidate<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T, U> Sent<T, U> {
    pub fn candidate(self) -> Candidate<U> {
        Candidate::NEW
    }
}

impl<T: TS + JsonSchema + 'static> Candidate<T> {
    /// `None` for a type such as `Vec<String>`, which names nothing that ts-rs writes to a file.
    pub fn counterpart(self, parameter: Option<&str>) -> Option<Counterpart> {
        // This only decides how a bare integer in the signature is written, which no file holds.
        let config = Config::new().with_large_int("number");
        let mut imports = Imports { config: &config, found: Vec::new() };
        imports.visit::<T>();
        T::visit_generics(&mut imports);
        if imports.found.is_empty() {
            return None;
        }
        let contract =
            if parameter.is_some() { Contract::Deserialize } else { Contract::Serialize };
        Some(Counterpart {
            parameter: parameter.map(str::to_owned),
            expression: T::name(&config),
            imports: imports.found,
            schema: Generator::new(contract, Default::default())
                .generate(|it| it.subschema_for::<T>()),
        })
    }
}

pub trait NotExported: Sized {
    fn counterpart(self, _: Option<&str>) -> Option<Counterpart> {
        None
    }
}

impl<T> NotExported for Candidate<T> {}

struct Imports<'a> {
    config: &'a Config,
    found: Vec<TsRsImport>,
}

impl TypeVisitor for Imports<'_> {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        self.found.extend(Dependency::from_ty::<T>(self.config).map(|dependency| TsRsImport {
            name: dependency.ts_name,
            file: format!("{EXPORT_DIR}/{}", dependency.output_path.display()),
        }));
    }
}
