//! Appends records to the `printf` buffer, as clspv's hosts read it: the first word counts the words reserved, and
//! a record is a format's number and then its arguments. The argument of a `%s` is the number of another format.

use tephrite_ir::{AtomicOp, Builder, Error, Flags, GlobalKind, Op, Pool, PrintfFormat, Space, Type, Value};

use super::access::Access;
use super::atomics::Atomic;
use super::offset::{Offset, Pointer};
use super::program::Program;
use super::{RootId, Roots};

/// What a `%s` prints for an address that is no literal's.
const NOT_A_LITERAL: &str = "(?)";

/// A place in constant memory where a string may start.
pub(super) struct Literal {
    root: RootId,
    bytes: std::ops::Range<u32>,
    /// The number of its format, once it has one.
    id: Option<u32>,
}

/// In the order of their roots.
fn literals(pool: &Pool, roots: &Roots) -> Vec<Literal> {
    let literal = |(id, offset): (_, i32)| {
        let GlobalKind::Bytes(object) = &pool.global(id).kind else { return None };
        let (root, start) = roots.place(id);
        let is_text = object.space == Space::Constant && object.align == 1 && (offset as u32) < object.size;
        is_text.then(|| Literal { root, bytes: start + offset as u32..start + object.size, id: None })
    };
    let mut literals: Vec<Literal> = pool.known_places().filter_map(literal).collect();
    literals.sort_by_key(|literal| literal.root);
    literals
}

impl Program<'_> {
    /// Compares an address with each literal that it can point to.
    pub(super) fn string_id(&mut self, b: &mut Builder, pointer: Pointer) -> Value {
        let literals = self.literals.get_or_insert_with(|| literals(b, self.roots));
        let (offset, mut chosen) = (pointer.offset.in_units(b, Type::U32, 0), None);
        let add = |b: &mut Builder, text| b.add_printf_format(PrintfFormat { text, argument_sizes: Vec::new() });
        for root in self.analysis.sets.roots(pointer.set) {
            let first = literals.partition_point(|literal| literal.root < root);
            for literal in literals[first..].iter_mut().take_while(|literal| literal.root == root) {
                let is_root = b.compare_with(Op::IEq, pointer.tag, root.tag().into());
                let is_start = b.compare_with(Op::IEq, offset, literal.bytes.start.into());
                let is_it = b.binary(Op::And, is_root, is_start);
                let known = b.scalar_bits(is_it);
                if known == Some(0) {
                    continue;
                }
                let id = *literal.id.get_or_insert_with(|| {
                    let data = self.roots[root].bytes.data.iter().take(literal.bytes.end as usize);
                    let text: Vec<u8> =
                        data.skip(literal.bytes.start as usize).copied().take_while(|&it| it != 0).collect();
                    add(b, String::from_utf8_lossy(&text).into_owned())
                });
                let id = b.u32(id);
                if known.is_some() {
                    return id;
                }
                let other = chosen.unwrap_or_else(|| {
                    let none = add(b, NOT_A_LITERAL.to_owned());
                    b.u32(none)
                });
                chosen = Some(b.select(is_it, id, other));
            }
        }
        chosen.unwrap_or_else(|| {
            self.error.get_or_insert_with(|| Error::new(b.location, "`%s` needs a string literal"));
            Value::ZERO
        })
    }

    /// Gives 0, or -1 if the record does not fit. Then only the number is written, to tell the host so.
    pub(super) fn printf(&mut self, b: &mut Builder, format: Value, arguments: &[Value]) -> Value {
        let capacity = (self.options.printf_buffer_size / 4).saturating_sub(1);
        let length = arguments.len() as u32 + 1;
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
