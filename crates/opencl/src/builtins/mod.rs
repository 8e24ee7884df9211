//! The built-in functions, which `library/` defines and the build script indexes.
//!
//! [`lookup`] finds a name and [`resolve`] an overload, both without reading any definition. When a call is lowered,
//! [`Site::emit`] gives IR instructions directly or calls the function whose text [`Instance::source`] expands.

mod flags;
mod format;
mod instructions;
mod operations;
mod printf;
mod printf_formats;
mod ranking;
mod resolve;
mod synchronization;
mod tables;

pub(crate) use operations::Site;
pub(crate) use ranking::{Rank, Ranks, best};
pub(crate) use resolve::{Overload, resolve};
pub(crate) use tables::{Builtin, Instance, lookup, names};
