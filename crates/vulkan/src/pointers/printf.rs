//! Appends records to the `printf` buffer, as clspv's hosts read it: the first word counts the words reserved, and
//! a record is a format's number and then its arguments.

use tephrite_ir::{AtomicOp, Builder, Flags, Op, Type, Value};

use super::RootId;
use super::access::Access;
use super::atomics::Atomic;
use super::lower::Program;
use super::offset::Offset;

impl Program<'_> {
    /// Gives 0, or -1 if the record does not fit. Then only the number is written, to tell the host so.
    pub(super) fn printf(&mut self, b: &mut Builder, format: u32, arguments: &[Value]) -> Value {
        let capacity = (self.options.printf_buffer_size / 4).saturating_sub(1);
        let (length, format) = (arguments.len() as u32 + 1, b.u32(format));
        let reserve = Atomic::relaxed(AtomicOp::Add, Type::U32, b.u32(length));
        let start = self.atomic_on(b, RootId::PRINTF, Offset::constant(0), reserve);
        let record = Offset::of(b, start, 2).plus(4);
        let mut fits = start;
        for (first, words) in [(0, &[format][..]), (1, arguments)] {
            fits = b.compare_with(Op::ULt, start, (capacity + 1).saturating_sub(first + words.len() as u32).into());
            b.begin_if(fits);
            for (index, &word) in (first..).zip(words) {
                let access = Access { ty: Type::U32, align: 4, flags: Flags::NONE };
                self.store_to(b, RootId::PRINTF, record.plus(4 * i64::from(index)), access, word);
            }
            b.end();
        }
        let [success, failure] = [0, u32::MAX].map(|result| b.u32(result));
        b.select(fits, success, failure)
    }
}
