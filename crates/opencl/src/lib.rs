//! The OpenCL C front end: tokens in, IR out.
#![allow(dead_code)]

mod builtins;
mod options;
mod types;

pub use options::{Features, Options, Version};
