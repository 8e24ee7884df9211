//! The extension module `tephrite._native`. The Python files beside it give it NumPy's types and Python's manners.

mod compiler;
mod device;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::compiler::{assemble, compile, disassemble, reflect, translate};
    #[pymodule_export]
    use super::device::{Buffer, Device, Image, Program};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
