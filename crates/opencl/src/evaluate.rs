//! Constant expressions that the parser has not already folded: vectors, addresses, aggregates and parts of
//! constant variables (C99 6.6).

use smallvec::{SmallVec, smallvec};

use crate::arithmetic;
use crate::tree::{BinaryOp, Data, ExprId, ExprKind, List, Storage, StoredPointer, Tree, UnaryOp, VariableId};
use crate::types::{Scalar, Space, Type, Types};

/// A deeper expression does not count as constant.
const MAX_DEPTH: u32 = 600;

type Lanes = SmallVec<[u64; 4]>;

/// So many bytes into a variable, or from null.
#[derive(Clone, Copy)]
struct Address {
    variable: Option<VariableId>,
    offset: i64,
}

pub(crate) struct Evaluator<'a> {
    tree: &'a Tree,
    types: &'a Types,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(tree: &'a Tree, types: &'a Types) -> Self {
        Evaluator { tree, types, depth: 0 }
    }

    pub fn scalar(&mut self, expr: ExprId) -> Option<u64> {
        self.tree.constant(expr).or_else(|| self.lanes(expr)?.first().copied())
    }

    /// Writes an initializer at `offset`. The error is the part of it that is not constant.
    pub fn store(&mut self, expr: ExprId, data: &mut Data, offset: u32) -> Result<(), ExprId> {
        let (kind, ty) = (self.tree[expr].kind, self.tree[expr].ty);
        if let Some((scalar, _)) = ty.numeric() {
            let lanes = match self.tree.constant(expr) {
                Some(bits) => smallvec![bits],
                None => self.lanes(expr).ok_or(expr)?,
            };
            for (lane, &bits) in (0..).zip(&lanes) {
                let bytes = arithmetic::encode(scalar, bits).to_le_bytes();
                write(data, offset + lane * scalar.size(), &bytes[..scalar.size() as usize]);
            }
            return Ok(());
        }
        let size = self.types.size(ty) as u32;
        match kind {
            ExprKind::Error => {}
            ExprKind::Aggregate { parts, .. } => {
                clear(data, offset, size);
                for &[part_offset, part] in self.tree.list(parts).as_chunks().0 {
                    self.store(ExprId(part), data, offset + part_offset)?;
                }
            }
            ExprKind::Literal(_, value) if self.types.is_aggregate(ty) => self.store(value, data, offset)?,
            _ if self.types.is_aggregate(ty) => {
                let (source, start) = self.read_only(expr).ok_or(expr)?;
                clear(data, offset, size);
                let rest = source.bytes.get(start as usize..).unwrap_or_default();
                write(data, offset, &rest[..rest.len().min(size as usize)]);
                let inside = source.pointers.iter().filter(|pointer| pointer.offset.wrapping_sub(start) < size);
                let moved =
                    |pointer: &StoredPointer| StoredPointer { offset: pointer.offset - start + offset, ..*pointer };
                data.pointers.extend(inside.map(moved));
            }
            _ => {
                let address = self.pointer(expr).ok_or(expr)?;
                clear(data, offset, size);
                let bits = if address.variable.is_some() { 0 } else { address.offset };
                write(data, offset, &bits.to_le_bytes()[..size as usize]);
                let stored = |target| StoredPointer { offset, target, addend: address.offset };
                data.pointers.extend(address.variable.map(stored));
            }
        }
        Ok(())
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth < MAX_DEPTH { work(self) } else { None };
        self.depth -= 1;
        result
    }

    fn lanes(&mut self, expr: ExprId) -> Option<Lanes> {
        self.deeper(|this| this.compute_lanes(expr))
    }

    fn element(&self, expr: ExprId) -> Option<Scalar> {
        Some(self.tree[expr].ty.numeric()?.0)
    }

    fn compute_lanes(&mut self, expr: ExprId) -> Option<Lanes> {
        let tree = self.tree;
        let (scalar, count) = tree[expr].ty.numeric()?;
        let truth = |bits: u64| if count > 1 { bits.wrapping_neg() } else { bits };
        Some(match tree[expr].kind {
            ExprKind::Constant(_) => smallvec![tree.constant(expr)?],
            ExprKind::Literal(_, operand) => self.lanes(operand)?,
            ExprKind::Comma(first, second) if self.is_idle(first) => self.lanes(second)?,
            ExprKind::Splat(operand) => smallvec![self.scalar(operand)?; count as usize],
            ExprKind::Compose(parts) => self.concatenate(tree.operands(parts))?,
            ExprKind::Swizzle(vector, picks) => pick(&self.lanes(vector)?, tree.list(picks)),
            ExprKind::Shuffle(list) => pick(&self.concatenate(tree.operands(list).take(2))?, &tree.list(list)[2..]),
            ExprKind::Lane(vector, index) => smallvec![*self.lanes(vector)?.get(self.scalar(index)? as usize)?],
            ExprKind::Convert(operand) => match self.element(operand) {
                Some(from) => {
                    self.lanes(operand)?.iter().map(|&bits| arithmetic::convert(from, scalar, bits)).collect()
                }
                None if scalar == Scalar::Bool => smallvec![self.is_true(operand)?.into()],
                None => match self.pointer(operand)? {
                    Address { variable: None, offset } => smallvec![arithmetic::wrap(scalar, offset as u64)],
                    _ => return None,
                },
            },
            ExprKind::Reinterpret(operand) => {
                let mut data = Data::default();
                self.store(operand, &mut data, 0).ok()?;
                data.pointers.is_empty().then(|| read(&data, 0, scalar, count))?
            }
            ExprKind::Unary(op, operand) => {
                let from = self.element(operand)?;
                let apply = |&bits| arithmetic::unary(op, from, bits);
                let lanes = self.lanes(operand)?;
                lanes.iter().map(apply).map(|bits| if op == UnaryOp::Not { truth(bits) } else { bits }).collect()
            }
            ExprKind::Binary(operator, left, right) => {
                let Some(from) = self.element(left) else { return self.relate_pointers(operator.op, left, right) };
                let (left, right) = (self.lanes(left)?, self.lanes(right)?);
                let apply = |(&left, &right)| {
                    let bits = arithmetic::binary(operator.op, from, left, right)?;
                    Some(if operator.op.gives_truth() { truth(bits) } else { bits })
                };
                left.iter().zip(&right).map(apply).collect::<Option<_>>()?
            }
            ExprKind::And(left, right) => smallvec![(self.is_true(left)? && self.is_true(right)?).into()],
            ExprKind::Or(left, right) => smallvec![(self.is_true(left)? || self.is_true(right)?).into()],
            ExprKind::Conditional(list) if tree[ExprId(tree.list(list)[0])].ty.is_vector() => {
                let (all, count) = (self.concatenate(tree.operands(list))?, count as usize);
                let sign = 1 << (scalar.bits() - 1);
                (0..count).map(|lane| all[lane + if all[lane] & sign != 0 { count } else { 2 * count }]).collect()
            }
            ExprKind::Conditional(list) => {
                let arm = self.chosen_arm(list)?;
                self.lanes(arm)?
            }
            _ => {
                let (data, offset) = self.read_only(expr)?;
                read(data, offset, scalar, count)
            }
        })
    }

    fn concatenate(&mut self, parts: impl Iterator<Item = ExprId>) -> Option<Lanes> {
        let mut lanes = Lanes::new();
        for part in parts {
            lanes.extend(self.lanes(part)?);
        }
        Some(lanes)
    }

    /// Whether an expression is a constant, perhaps cast to `void`.
    fn is_idle(&mut self, expr: ExprId) -> bool {
        match self.tree[expr].kind {
            ExprKind::Convert(operand) => self.scalar(operand).is_some(),
            _ => self.scalar(expr).is_some(),
        }
    }

    fn is_true(&mut self, expr: ExprId) -> Option<bool> {
        match self.element(expr) {
            Some(scalar) => Some(arithmetic::is_true(scalar, self.scalar(expr)?)),
            None => self.pointer(expr).map(|address| address.variable.is_some() || address.offset != 0),
        }
    }

    fn chosen_arm(&mut self, list: List) -> Option<ExprId> {
        let operands = self.tree.list(list);
        Some(ExprId(operands[if self.is_true(ExprId(operands[0]))? { 1 } else { 2 }]))
    }

    fn relate_pointers(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Lanes> {
        let stride = self.stride(self.tree[left].ty)?;
        let (left, right) = (self.pointer(left)?, self.pointer(right)?);
        let result = match op {
            BinaryOp::Equal | BinaryOp::NotEqual if left.variable != right.variable => {
                (op == BinaryOp::NotEqual).into()
            }
            _ if left.variable != right.variable => return None,
            BinaryOp::Subtract => left.offset.wrapping_sub(right.offset).checked_div(stride)? as u64,
            _ => arithmetic::binary(op, Scalar::Long, left.offset as u64, right.offset as u64)?,
        };
        Some(smallvec![result])
    }

    fn stride(&self, pointer: Type) -> Option<i64> {
        Some(self.types.stride(self.types.pointee(pointer)?) as i64)
    }

    fn pointer(&mut self, expr: ExprId) -> Option<Address> {
        let tree = self.tree;
        self.deeper(|this| match tree[expr].kind {
            ExprKind::Constant(_) => Some(Address { variable: None, offset: tree.constant(expr)? as i64 }),
            ExprKind::AddressOf(operand) => this.place(operand),
            ExprKind::Convert(operand) if tree[operand].ty.is_integer() => {
                Some(Address { variable: None, offset: this.scalar(operand)? as i64 })
            }
            ExprKind::Convert(operand) => this.pointer(operand),
            ExprKind::Binary(operator, base, index) => {
                let sign = if operator.op == BinaryOp::Subtract { -1 } else { 1 };
                let base = this.pointer(base)?;
                this.step(base, index, sign * this.stride(tree[expr].ty)?)
            }
            ExprKind::Conditional(list) => {
                let arm = this.chosen_arm(list)?;
                this.pointer(arm)
            }
            _ => {
                let (data, offset) = this.read_only(expr)?;
                this.stored_pointer(data, offset)
            }
        })
    }

    fn step(&mut self, base: Address, index: ExprId, stride: i64) -> Option<Address> {
        let distance = (self.scalar(index)? as i64).wrapping_mul(stride);
        Some(Address { offset: base.offset.wrapping_add(distance), ..base })
    }

    fn start_of(&self, variable: VariableId) -> Option<Address> {
        let is_lasting = !matches!(self.tree[variable].storage, Storage::Automatic | Storage::Specialized(_))
            && self.tree[variable].ty.space() != Space::Local;
        is_lasting.then_some(Address { variable: Some(variable), offset: 0 })
    }

    fn stored_pointer(&self, data: &Data, offset: u32) -> Option<Address> {
        Some(match data.pointers.iter().find(|pointer| pointer.offset == offset) {
            Some(pointer) => Address { variable: Some(pointer.target), offset: pointer.addend },
            None => {
                Address { variable: None, offset: read(data, offset, self.types.size_t().as_scalar()?, 1)[0] as i64 }
            }
        })
    }

    /// Where an l-value is.
    fn place(&mut self, expr: ExprId) -> Option<Address> {
        let tree = self.tree;
        self.deeper(|this| match tree[expr].kind {
            ExprKind::Variable(variable) => this.start_of(variable),
            ExprKind::Element(variable, index) => {
                let mut base = this.start_of(variable)?;
                if this.types.is_pointer(tree[variable].ty) {
                    base =
                        this.stored_pointer(&tree[tree[variable].data.filter(|_| tree[variable].is_read_only())?], 0)?;
                }
                let distance = i64::from(index) * this.types.stride(tree[expr].ty) as i64;
                Some(Address { offset: base.offset.wrapping_add(distance), ..base })
            }
            ExprKind::Dereference(pointer) => this.pointer(pointer),
            ExprKind::Member(record, offset) => {
                let base = this.place(record)?;
                Some(Address { offset: base.offset.wrapping_add(offset.into()), ..base })
            }
            ExprKind::Index(base, index) => {
                let base = if this.types.is_pointer(tree[base].ty) { this.pointer(base) } else { this.place(base) };
                this.step(base?, index, this.types.stride(tree[expr].ty) as i64)
            }
            _ => None,
        })
    }

    /// The data and offset of an l-value that lies within a variable which never changes.
    fn read_only(&mut self, expr: ExprId) -> Option<(&'a Data, u32)> {
        let Address { variable, offset } = self.place(expr)?;
        let variable = &self.tree[variable?];
        let offset = u32::try_from(offset).ok()?;
        let is_inside = u64::from(offset) + self.types.size(self.tree[expr].ty) <= self.types.size(variable.ty);
        (is_inside && variable.is_read_only()).then_some((&self.tree[variable.data?], offset))
    }
}

fn pick(lanes: &[u64], picks: &[u32]) -> Lanes {
    picks.iter().map(|&lane| lanes.get(lane as usize).copied().unwrap_or(0)).collect()
}

fn read(data: &Data, offset: u32, scalar: Scalar, count: u32) -> Lanes {
    let byte = |at: u32| u64::from(data.bytes.get(at as usize).copied().unwrap_or(0));
    let lane = |start: u32| (start..start + scalar.size()).rev().fold(0, |bits, at| bits << 8 | byte(at));
    (0..count).map(|index| arithmetic::decode(scalar, lane(offset + index * scalar.size()))).collect()
}

fn write(data: &mut Data, offset: u32, bytes: &[u8]) {
    let (start, end) = (offset as usize, offset as usize + bytes.len());
    if start == data.bytes.len() {
        data.bytes.extend_from_slice(bytes);
    } else {
        data.bytes.resize(end.max(data.bytes.len()), 0);
        data.bytes[start..end].copy_from_slice(bytes);
    }
}

/// Forgets what an earlier initializer put in a range.
fn clear(data: &mut Data, offset: u32, size: u32) {
    let end = data.bytes.len().min(offset as usize + size as usize);
    if (offset as usize) < end {
        data.bytes[offset as usize..end].fill(0);
        data.pointers.retain(|pointer| pointer.offset.wrapping_sub(offset) >= size);
    }
}
