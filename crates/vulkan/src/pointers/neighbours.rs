//! Reads neighbouring bytes and shorts of a buffer as words, such as the members of a block of quantized weights.
//!
//! A narrow load costs a GPU as much as a word, and lavapipe many times as much. Drivers merge such loads only where
//! they know the alignment. Here the words are shifted into place at run time.
//!
//! No word reaches past the last byte that the program reads, since a buffer may end there. A word is read where the
//! first load needs it.

use rustc_hash::FxHashMap;
use tephrite_ir::{Body, Builder, Effects, Flags, Liveness, MemoryAccess, Op, Pool, Type, Value};

use super::RootId;
use super::access::{Access, extract_field};
use super::check::or_zero;
use super::offset::Offset;
use super::program::Program;
use super::repack::{Values, repack};
use super::usage::granule;

/// How many narrow loads each word must replace, to pay for the shifts.
const LOADS_PER_WORD: u32 = 2;
/// How many instructions are looked through at a time.
const MAX_STRETCH: usize = 2048;

#[derive(Clone, Copy)]
struct Load {
    base: Value,
    /// How many writes come before it in its stretch.
    writes: u32,
    /// In bytes from the base.
    start: i64,
    size: u32,
    align: u32,
    position: usize,
}

/// The bytes after a base that are read as words.
#[derive(Clone, Copy)]
struct Span {
    start: i64,
    end: i64,
    /// Whether the start is known to be that of a word of the buffer.
    is_aligned: bool,
}

impl Span {
    /// `base` is what is known of the base's offset in the buffer. None if too few loads would be saved.
    fn of(loads: &[Load], base: Offset) -> Option<Span> {
        let (first, last) = (loads.iter().map(|it| it.start).min()?, loads.iter().map(Load::end).max()?);
        let claims = loads.iter().map(|load| (base.plus(load.start).alignment(load.align).min(4), load.start));
        let known = (0..4).map(|start| (1 << base.plus(start).known_shift().min(2), start));
        let (align, anchor) = claims.chain(known).max()?;
        let start = first - (first - anchor).rem_euclid(align.into());
        let span = Span { start, end: start + ((last - start + i64::from(align) - 4) & !3), is_aligned: align == 4 };

        let (mut saved, mut words) = (0, Vec::new());
        for (load, piece) in loads.iter().filter_map(|load| Some((load, span.piece_of(load)?))) {
            saved += load.size / piece;
            words.extend((load.start - start) / 4..=(load.end() - 1 - start) / 4 + i64::from(!span.is_aligned));
        }
        words.sort_unstable();
        words.dedup();
        (saved >= LOADS_PER_WORD * words.len() as u32).then_some(span)
    }

    /// The size of the pieces in which a load is taken from the words, if it is.
    fn piece_of(self, load: &Load) -> Option<u32> {
        let piece = granule(load.size, load.align);
        (piece < 4 && load.end() <= self.end && (load.start - self.start) % i64::from(piece) == 0).then_some(piece)
    }
}

impl Load {
    fn end(&self) -> i64 {
        self.start + i64::from(self.size)
    }
}

/// The loads of a stretch of code that runs as a whole.
#[derive(Default)]
pub(super) struct Neighbours {
    end: usize,
    /// By base, then by position.
    loads: Vec<Load>,
    /// By the position of a group's first load.
    spans: FxHashMap<usize, Option<(Span, Words)>>,
}

/// Those that have been read, by their distance from their span's start.
type Words = FxHashMap<i64, Value>;

/// A load's place among the words that serve it.
pub(super) struct InWords<'a> {
    span: Span,
    words: &'a mut Words,
    start: i64,
    piece: u32,
}

impl Neighbours {
    /// For the load at `position`, whose offset in its buffer is `offset`. Loads are asked about in order.
    pub(super) fn find(
        &mut self,
        (pool, body, liveness): (&Pool, &Body, &Liveness),
        position: usize,
        offset: Offset,
        is_invariant: bool,
    ) -> Option<InWords<'_>> {
        if position >= self.end {
            self.gather(pool, body, liveness, position);
        }
        let base = body.split_offset(pool, body.args(&body.instructions[position])[0]).0;
        let own = self.loads[self.loads.binary_search_by_key(&(base, position), |it| (it.base, it.position)).ok()?];
        let group_of = |load: &Load| (load.base, if is_invariant { 0 } else { load.writes });
        let from = self.loads.partition_point(|load| group_of(load) < group_of(&own));
        let group = &self.loads[from..self.loads.partition_point(|load| group_of(load) <= group_of(&own))];
        if group.len() == 1 && own.size < 4 {
            return None;
        }
        let measure = || Span::of(group, offset.plus(own.start.wrapping_neg())).map(|span| (span, Words::default()));
        let (span, words) = self.spans.entry(group[0].position).or_insert_with(measure).as_mut()?;
        Some(InWords { span: *span, words, start: own.start, piece: span.piece_of(&own)? })
    }

    fn gather(&mut self, pool: &Pool, body: &Body, liveness: &Liveness, from: usize) {
        self.loads.clear();
        self.spans.clear();
        let mut writes = 0;
        for (position, instruction) in body.instructions.iter().enumerate().skip(from).take(MAX_STRETCH) {
            self.end = position + 1;
            match instruction.op {
                op if op.is_annotation() || !liveness.is_live(position) => {}
                Op::Result | Op::Carried => {}
                op if op.is_structure() || instruction.effects(pool) == Effects::Terminates => break,
                Op::Load if instruction.ty.is_numeric() && !instruction.flags.contains(Flags::VOLATILE) => {
                    let (base, start) = body.split_offset(pool, body.args(instruction)[0]);
                    let (size, align) =
                        (pool.size_of(instruction.ty), MemoryAccess::unpack(instruction.immediate).align);
                    self.loads.extend(i32::try_from(start).map(|_| Load {
                        base,
                        writes,
                        start,
                        size,
                        align,
                        position,
                    }));
                }
                _ => writes += u32::from(instruction.effects(pool) == Effects::Writes),
            }
        }
        self.loads.sort_by_key(|load| load.base);
    }
}

impl Program<'_> {
    pub(super) fn load_from_words(
        &mut self,
        b: &mut Builder,
        root: RootId,
        at: Offset,
        ty: Type,
        place: InWords,
    ) -> Value {
        let InWords { span, words, start, piece } = place;
        let origin = at.plus(span.start - start);
        let take = |bytes: i64| {
            let word = *words.entry(bytes & !3).or_insert_with(|| self.word_of_span(b, root, origin, span, bytes & !3));
            match ty.scalar() {
                // Without going through 16-bit integers, which are a feature of their own.
                Type::F16 if piece == 2 => repack(b, &[word], Type::F16)[bytes as usize / 2 % 2],
                _ => extract_field(b, word, Offset::constant(bytes), Type::unsigned(8 * piece)),
            }
        };
        let bytes = start - span.start..start - span.start + i64::from(ty.lanes() * ty.bits() / 8);
        let pieces: Values = bytes.step_by(piece as usize).map(take).collect();
        let value = repack(b, &pieces, ty)[0];
        self.checked(b, root, at, ty, false, |_, _| value)
    }

    /// The word so many bytes into a span that starts at `origin`.
    fn word_of_span(&mut self, b: &mut Builder, root: RootId, origin: Offset, span: Span, bytes: i64) -> Value {
        let mut word_around = |b: &mut Builder, bytes: i64| {
            // A constant number of words stays apart for the driver, unless the span may start before the buffer.
            let apart = if self.options.check_bounds { 0 } else { bytes & !3 };
            let index = origin.plus(bytes - apart).index(b, 4);
            let offset = Offset::of(b, index, 2).plus(apart);
            let allowed =
                if self.options.check_bounds { self.bounds(b, root, offset, Type::U32).0 } else { b.bool(true) };
            let access = Access { ty: Type::U32, align: 4, flags: Flags::NONE };
            or_zero(b, allowed, Type::U32, |b| self.load_from(b, root, offset, access))
        };
        let low = word_around(b, bytes);
        if span.is_aligned {
            return low;
        }
        // If the start turns out to be aligned, the last word is read twice and shifted out.
        let high = word_around(b, (bytes + 4).min(span.end - span.start - 1));
        let misalignment = origin.remainder(b, 4);
        funnel(b, low, high, misalignment)
    }
}

/// The word that starts so many bytes into `low`, which `high` follows.
fn funnel(b: &mut Builder, low: Value, high: Value, bytes: Value) -> Value {
    let bits = b.binary_with(Op::Shl, bytes, 3);
    // In two steps, since a shift by 32 is undefined.
    let (doubled, rest) = (b.binary_with(Op::Shl, high, 1), b.binary_with(Op::Xor, bits, 31));
    let (low, high) = (b.binary(Op::LShr, low, bits), b.binary(Op::Shl, doubled, rest));
    b.binary(Op::Or, low, high)
}
