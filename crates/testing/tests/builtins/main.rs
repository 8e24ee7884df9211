//! OpenCL's built-in functions: every overload compiles, and the numeric ones agree with plain Rust.

mod choice;
mod conversions;
mod integers;
mod numbers;
mod overloads;
mod table;
