use tephrite_ir::{FunctionId, Value};
#[derive(Default)]
pub(crate) struct Reflection {
    pub records: Vec<Record>,
}
pub(crate) struct Record {
    pub instruction: u32,
    pub operands: Vec<Operand>,
}
#[allow(dead_code)]
pub(crate) enum Operand {
    Number(u32),
    Text(String),
    Record(u32),
    Function(FunctionId),
    Constant(Value),
}
