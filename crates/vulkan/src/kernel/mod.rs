mod reflection;
pub(crate) use reflection::{Operand, Reflection};
