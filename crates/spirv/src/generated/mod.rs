//! The output of `cargo xtask grammar`.

#[rustfmt::skip]
#[allow(non_upper_case_globals)]
pub mod constants;
#[rustfmt::skip]
#[allow(clippy::enum_variant_names)]
pub mod tables;
