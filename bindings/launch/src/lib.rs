//! The manual's page, so that its examples are tested.
#![doc = include_str!("../../../docs/rust.md")]
