//! Finds the one SPIR-V instruction that does the work of several of the IR's: a shuffle, an extract along a
//! path, a product with a scalar.

use smallvec::{SmallVec, smallvec};
use tephrite_ir::{Body, Instruction, Op, Pool, Value};
use tephrite_spirv::op;

/// An instruction with these values as its operands, then these literals.
pub(super) struct Shape {
    pub opcode: u16,
    pub values: SmallVec<[Value; 4]>,
    pub literals: SmallVec<[u32; 4]>,
}

/// Whether another instruction's shape can make this one needless.
pub(super) fn can_be_absorbed(op: Op) -> bool {
    matches!(op, Op::Extract | Op::Construct)
}

#[inline]
pub(super) fn shape(body: &Body, pool: &Pool, instruction: &Instruction) -> Option<Shape> {
    match instruction.op {
        Op::Extract => Some(path(body, instruction)),
        Op::Construct if instruction.ty.is_vector() => vector(body, pool, body.args(instruction)),
        Op::FMul if instruction.ty.is_vector() => {
            let &[left, right] = body.args(instruction) else { return None };
            let scaled = |vector, other| splatted(body, other).map(|scalar| smallvec![vector, scalar]);
            let values = scaled(left, right).or_else(|| scaled(right, left))?;
            Some(Shape { opcode: op::VectorTimesScalar, values, literals: SmallVec::new() })
        }
        _ => None,
    }
}

fn path<'a>(body: &'a Body, mut extract: &'a Instruction) -> Shape {
    let mut literals: SmallVec<[u32; 4]> = smallvec![extract.immediate];
    let mut composite = body.args(extract)[0];
    while let Some(outer) = body.definition(composite).filter(|outer| outer.op == Op::Extract) {
        extract = outer;
        literals.insert(0, extract.immediate);
        composite = body.args(extract)[0];
    }
    Shape { opcode: op::CompositeExtract, values: smallvec![composite], literals }
}

fn splatted(body: &Body, vector: Value) -> Option<Value> {
    let lanes = body.args(body.definition(vector).filter(|definition| definition.op == Op::Construct)?);
    lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])
}

fn vector(body: &Body, pool: &Pool, lanes: &[Value]) -> Option<Shape> {
    let width = |vector: Value| body.type_of(pool, vector).lanes();
    let source = |&lane: &Value| {
        let extract = body.definition(lane).filter(|definition| definition.op == Op::Extract)?;
        Some((body.args(extract)[0], extract.immediate)).filter(|&(vector, _)| width(vector) > 1)
    };
    let sources: SmallVec<[Option<(Value, u32)>; 4]> = lanes.iter().map(source).collect();
    let (first, _) = *sources.iter().flatten().next()?;

    let second = sources.iter().flatten().map(|source| source.0).find(|&vector| vector != first).unwrap_or(first);
    let selector = |source: &Option<(Value, u32)>| match (*source)? {
        (vector, lane) if vector == first => Some(lane),
        (vector, lane) if vector == second => Some(width(first) + lane),
        _ => None,
    };
    if let Some(literals) = sources.iter().map(selector).collect() {
        return Some(Shape { opcode: op::VectorShuffle, values: smallvec![first, second], literals });
    }

    for whole in [first, second].into_iter().filter(|&vector| width(vector) as usize == lanes.len()) {
        let mut changed = (0..).zip(&sources).filter(|&(lane, source)| *source != Some((whole, lane)));
        if let (Some((lane, _)), None) = (changed.next(), changed.next()) {
            let values = smallvec![lanes[lane as usize], whole];
            return Some(Shape { opcode: op::CompositeInsert, values, literals: smallvec![lane] });
        }
    }

    let mut values = SmallVec::new();
    let mut at = 0;
    while at < lanes.len() {
        let stands_whole = |&(vector, _): &(Value, u32)| {
            (0..width(vector)).all(|lane| sources.get(at + lane as usize) == Some(&Some((vector, lane))))
        };
        let whole = sources[at].filter(stands_whole).map(|(vector, _)| vector);
        values.push(whole.unwrap_or(lanes[at]));
        at += whole.map_or(1, width) as usize;
    }
    Some(Shape { opcode: op::CompositeConstruct, values, literals: SmallVec::new() })
}
