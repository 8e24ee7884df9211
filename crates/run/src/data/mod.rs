//! Data on the host: numbers, arrays of them, the files that hold them, and the syntax that describes them.

mod array;
mod element;
mod list;
mod npy;
mod number;
mod picture;
mod syntax;
#[cfg(test)]
mod tests;

pub use array::Array;
pub use element::Element;
pub use list::for_each_item;
pub use number::{Number, Scalar};
pub(crate) use syntax::Description;
pub use syntax::parse_sizes;
