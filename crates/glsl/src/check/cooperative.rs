//! Cooperative matrices and vectors, long vectors and tensor addressing: the types written with `<…>`.

use smallvec::SmallVec;
use tephrite_source::{Name, Span};
use tephrite_spirv::{cooperative_matrix_reduce as reduce, cooperative_matrix_use as usage, op};

use super::builtin_call::{Checked, demand};
use super::constructor::can_cast;
use crate::builtins::Mode;
use crate::parse::{Parser, keywords};
use crate::qualifiers::Storage;
use crate::tree::{ExprId, ExprKind, FunctionId, SignatureId, SpirvOperand, UnaryOp};
use crate::types::{Family, Kind, Parametric, Scalar, Size, Type};

const MAX_COMPONENTS: u32 = 1 << 14;

// The places of a matrix's parameters.
const SCOPE: usize = 0;
const ROWS: usize = 1;
const COLUMNS: usize = 2;
const USE: usize = 3;

/// Whether two sizes are equal, or might be once they are specialized.
fn agree(a: Size, b: Size) -> bool {
    a == b || matches!(a, Size::Special(..)) || matches!(b, Size::Special(..))
}

impl Parser<'_> {
    pub fn check_parametric_type(
        &mut self,
        keyword: Name,
        component: Option<Type>,
        given: &[ExprId],
        span: Span,
    ) -> Type {
        self.parametric(keyword, component, given).unwrap_or_else(|message| {
            self.error(span, format!("{} {message}", self.quoted(keyword)));
            Type::ERROR
        })
    }

    fn parametric(&mut self, keyword: Name, component: Option<Type>, given: &[ExprId]) -> Checked {
        if keyword == keywords::TENSOR {
            return self.tensor_type(component, given);
        }
        let (family, counts) = match keyword {
            keywords::COOPMAT => (Family::CooperativeMatrix, 4..=4),
            keywords::COOPVEC => (Family::CooperativeVector, 1..=1),
            keywords::VECTOR => (Family::LongVector, 1..=1),
            keywords::TENSOR_LAYOUT => (Family::TensorLayout, 1..=2),
            keywords::TENSOR_VIEW => (Family::TensorView, 1..=7),
            _ => (Family::CooperativeMatrixNv, 4..=4),
        };
        demand(counts.contains(&given.len()), "has the wrong number of parameters")?;
        let mut sizes = SmallVec::<[Size; 7]>::new();
        for (index, &parameter) in given.iter().enumerate() {
            let parameter =
                if self.ty(parameter) == Type::BOOL { self.convert(parameter, Scalar::U32) } else { parameter };
            let is_length = index == 0 || (component.is_some() && index < USE);
            sizes.push(self.check_size(parameter, is_length.into(), "this parameter"));
        }
        let mut scalar = component
            .map_or(Some(Scalar::U32), |ty| self.component_scalar(ty))
            .ok_or("needs a scalar for its components")?;
        let is_vector = matches!(family, Family::LongVector | Family::CooperativeVector);
        demand(
            !is_vector || sizes[0].default_value() <= Some(MAX_COMPONENTS),
            "has more than the limit of 16384 components",
        )?;
        match family {
            Family::LongVector if matches!(sizes[0], Size::Fixed(2..=4)) => {
                return Ok(Type::vector(scalar, sizes[0].default_value().unwrap_or(2)));
            }
            Family::LongVector => {}
            Family::CooperativeMatrix | Family::CooperativeVector => {
                demand(scalar != Scalar::Bool, "needs a number for its components")?;
                demand(
                    sizes.get(USE).is_none_or(|size| size.default_value() <= Some(2)),
                    "has a use that does not exist",
                )?;
            }
            Family::CooperativeMatrixNv => {
                scalar = match (keyword, sizes.remove(0)) {
                    (keywords::FCOOPMAT, Size::Fixed(bits @ (16 | 32 | 64))) => {
                        Scalar::ALL[Scalar::F16 as usize + bits as usize / 32]
                    }
                    (keywords::ICOOPMAT | keywords::UCOOPMAT, Size::Fixed(bits @ (8 | 16 | 32))) => {
                        [Scalar::I8, Scalar::I16, Scalar::I32][bits as usize / 16]
                            .integer(keyword == keywords::ICOOPMAT)
                    }
                    _ => return Err("has no components of this many bits".into()),
                };
            }
            Family::TensorLayout | Family::TensorView => {
                let dimensions =
                    sizes[0].default_value().filter(|&count| count <= 5).ok_or("has at most 5 dimensions")?;
                sizes.resize(sizes.len().max(2), Size::Fixed(0));
                if family == Family::TensorView {
                    sizes.extend((sizes.len() as u32 - 2..dimensions).map(Size::Fixed));
                    sizes.truncate(2 + dimensions as usize);
                }
            }
        }
        self.shader.requests.vulkan_memory_model |= family != Family::LongVector;
        Ok(self.shader.types.intern(Kind::Parametric(Parametric::new(family, scalar, &sizes))))
    }

    /// The scalar that a type is, even if `spirv_type` spells it out.
    fn component_scalar(&self, ty: Type) -> Option<Scalar> {
        let Some(&Kind::Spirv(id)) = self.shader.types.kind(ty) else { return ty.as_scalar() };
        let literal = |operand: &SpirvOperand| match *operand {
            SpirvOperand::Literal(value) => self.shader.integer(value).map(|word| word as u32),
            _ => None,
        };
        let words: Vec<u32> = self.shader[id].operands.iter().map(literal).collect::<Option<_>>()?;
        let spells = |scalar: &Scalar| match (self.shader[id].number as u16, &words[..]) {
            (op::TypeInt, &[bits, signed]) => {
                scalar.is_integer() && (scalar.bits(), scalar.is_signed()) == (bits, signed != 0)
            }
            (op::TypeFloat, &[bits, ref encoding @ ..]) => {
                scalar.is_float() && (scalar.bits(), scalar.encoding().as_slice()) == (bits, encoding)
            }
            _ => false,
        };
        Scalar::ALL.into_iter().find(spells)
    }

    fn matrix(&self, value: ExprId) -> Result<Parametric, String> {
        self.shader
            .types
            .parametric(self.ty(value))
            .filter(Parametric::is_matrix)
            .ok_or_else(|| "needs a cooperative matrix".into())
    }

    fn cooperative_vector(&self, value: ExprId) -> Result<Parametric, String> {
        self.shader
            .types
            .parametric(self.ty(value))
            .filter(Parametric::is_vector)
            .ok_or_else(|| "needs a cooperative vector".into())
    }

    /// Whether one cooperative matrix converts to another.
    pub(super) fn cooperative_conversion(&self, from: Type, to: Type) -> Result<(), String> {
        let pair = self.shader.types.parametric(from).zip(self.shader.types.parametric(to));
        let (from, to) =
            pair.filter(|(from, to)| from.family == to.family).ok_or("is made of a scalar or another such matrix")?;
        demand(from.parameters[..USE] == to.parameters[..USE], "is made of a matrix of the same scope and size")?;
        let dialect = &self.shader.dialect;
        let changes_use = dialect.has("EXT_cooperative_matrix_maintenance1")
            || (dialect.has("NV_cooperative_matrix2")
                && from.parameters[USE] == Size::Fixed(usage::MatrixAccumulatorKHR));
        demand(from.parameters[USE] == to.parameters[USE] || changes_use, "is made of a matrix of the same use")
    }

    pub(super) fn cooperative_constructor(&mut self, ty: Type, arguments: &[ExprId], span: Span) -> ExprId {
        let (&[only], Some(scalar)) = (arguments, self.shader.types.scalar_of(ty)) else {
            return self.invalid(span, "a cooperative matrix is made of one argument");
        };
        if self.ty(only).as_scalar().is_some_and(|from| can_cast(from, scalar)) {
            let filling = self.convert(only, scalar);
            let list = self.shader.list(&[filling]);
            return self.node(ExprKind::Construct(list), ty, span);
        }
        match self.cooperative_conversion(self.ty(only), ty) {
            Ok(()) => self.node(ExprKind::Unary(UnaryOp::Convert, only), ty, span),
            Err(message) => self.invalid(span, format!("{} {message}", self.spell(ty))),
        }
    }

    /// Checks the array at `arguments[index]`, and converts the offset that follows it.
    fn check_buffer(&mut self, arguments: &mut [ExprId], index: usize, span: Span) -> Result<(), String> {
        let (buffer, offset) = (arguments[index], arguments[index + 1]);
        demand(self.shader.types.is_array(self.ty(buffer)), "needs an array for its memory")?;
        demand(
            matches!(self.access_storage(buffer), Some(Storage::Buffer | Storage::Shared)),
            "works only on buffers and shared variables",
        )?;
        if self.ty(offset).as_scalar().is_some_and(|scalar| scalar.is_integer() && scalar.bits() == 64) {
            self.require(span, "a 64-bit offset", "EXT_shader_64bit_indexing");
        } else {
            arguments[index + 1] = self.coerce(offset, Type::UINT);
        }
        Ok(())
    }

    /// The function that an argument names, which must return `result`, and the types of its parameters.
    fn callback(&mut self, argument: ExprId, result: Option<Scalar>) -> Result<SmallVec<[Type; 8]>, String> {
        let ExprKind::Function(id) = self.shader[argument].kind else {
            return Err("needs the name of a function".into());
        };
        let function = &self.shader[id];
        demand(
            result.is_none_or(|result| function.result == Type::scalar(result)),
            "needs a function that returns a component",
        )?;
        let all_in = function.parameters().all(|parameter| Mode::of(&self.shader[parameter]) == Mode::In);
        demand(all_in && function.instruction.is_none(), "needs a function whose parameters are all `in`")?;
        let parameters = function.parameters().map(|parameter| self.shader[parameter].ty).collect();
        self.note_callback(id, self.shader[argument].span);
        Ok(parameters)
    }

    fn note_callback(&mut self, id: FunctionId, span: Span) {
        self.shader.calls.push((id, span));
        self.shader[id].is_callback = true;
    }

    pub(super) fn check_cooperative_call(&mut self, id: SignatureId, arguments: &mut [ExprId], span: Span) -> Checked {
        demand(!arguments.is_empty(), "needs arguments")?;
        match self.shader[id].opcode() {
            op::CooperativeMatrixLoadKHR
            | op::CooperativeMatrixStoreKHR
            | op::CooperativeMatrixLoadNV
            | op::CooperativeMatrixStoreNV => {
                let is_nv = self.matrix(arguments[0])?.family == Family::CooperativeMatrixNv;
                demand(is_nv == self.shader[id].row.name.ends_with("NV"), "does not take this kind of matrix")?;
                self.check_buffer(arguments, 1, span)?;
                let element = self.shader.types.part(self.ty(arguments[1]), 0).numeric();
                demand(
                    element.is_some_and(|element| element.columns == 1 && element.scalar != Scalar::Bool),
                    "needs an array of numbers or vectors",
                )?;
            }
            op::CooperativeMatrixMulAddKHR | op::CooperativeMatrixMulAddNV => {
                return self.check_multiply_add(arguments);
            }
            op::CooperativeMatrixTransposeNV => {
                let (to, from) = (self.matrix(arguments[0])?.parameters, self.matrix(arguments[1])?.parameters);
                demand(
                    agree(to[SCOPE], from[SCOPE]) && agree(to[ROWS], from[COLUMNS]) && agree(to[COLUMNS], from[ROWS]),
                    "swaps rows and columns",
                )?;
                let accumulator = Size::Fixed(usage::MatrixAccumulatorKHR);
                demand(from[USE] == accumulator && to[USE] != accumulator, "turns an accumulator into another use")?;
            }
            op::CooperativeMatrixReduceNV => self.check_reduction(arguments)?,
            op::CooperativeMatrixPerElementOpNV => self.check_per_element(arguments)?,
            op::CooperativeMatrixGetCoordinateEXT => {
                return self.matrix(arguments[0]).map(|_| Type::vector(Scalar::U32, 2));
            }
            opcode @ (op::CooperativeMatrixLoadTensorNV | op::CooperativeMatrixStoreTensorNV) => {
                self.check_tensor_access(opcode == op::CooperativeMatrixLoadTensorNV, arguments, span)?;
            }
            op::CreateTensorLayoutNV => return self.parametric(keywords::TENSOR_LAYOUT, None, arguments),
            op::CreateTensorViewNV => return self.parametric(keywords::TENSOR_VIEW, None, arguments),
            opcode @ op::TypeTensorLayoutNV..=op::TensorLayoutSetBlockSizeNV => {
                return self.check_tensor_setting(opcode, arguments);
            }
            _ => {
                for index in 0..arguments.len() {
                    match (self.shader[id].mode(index), index) {
                        (Mode::Memory, _) => self.check_buffer(arguments, index, span)?,
                        (_, 0 | 1) => _ = self.cooperative_vector(arguments[index])?,
                        _ => {}
                    }
                }
            }
        }
        Ok(Type::VOID)
    }

    fn check_multiply_add(&mut self, arguments: &[ExprId]) -> Checked {
        let (a, b, c) = (self.matrix(arguments[0])?, self.matrix(arguments[1])?, self.matrix(arguments[2])?);
        demand(a.family == b.family && b.family == c.family, "needs three matrices of one kind")?;
        let (a, b, c) = (a.parameters, b.parameters, c.parameters);
        let pairs = [
            (a[COLUMNS], b[ROWS]),
            (a[ROWS], c[ROWS]),
            (b[COLUMNS], c[COLUMNS]),
            (a[SCOPE], c[SCOPE]),
            (b[SCOPE], c[SCOPE]),
        ];
        demand(pairs.into_iter().all(|(a, b)| agree(a, b)), "needs matrices of sizes M×K, K×N and M×N in one scope")?;
        let in_order = (0..)
            .zip([a, b, c])
            .all(|(usage, matrix)| matrix[USE] == Size::Unsized || agree(matrix[USE], Size::Fixed(usage)));
        demand(in_order, "needs an A matrix, a B matrix and an accumulator")?;
        demand(
            arguments.get(3).is_none_or(|&operands| self.shader.integer(operands).is_some()),
            "needs operands that no specialization changes",
        )?;
        Ok(self.ty(arguments[2]))
    }

    fn check_reduction(&mut self, arguments: &[ExprId]) -> Result<(), String> {
        let (to, from) = (self.matrix(arguments[0])?, self.matrix(arguments[1])?);
        let accumulates = |matrix: Parametric| matrix.parameters[USE] == Size::Fixed(usage::MatrixAccumulatorKHR);
        let alike = to.scalar == from.scalar && agree(to.parameters[SCOPE], from.parameters[SCOPE]);
        demand(
            alike && accumulates(to) && accumulates(from),
            "needs two accumulators of one component type and scope",
        )?;
        let keeps = |axis: usize| agree(to.parameters[axis], from.parameters[axis]);
        let halves = |axis: usize| match from.parameters[axis] {
            Size::Fixed(size) => agree(to.parameters[axis], Size::Fixed(size / 2)),
            _ => true,
        };
        let fits = match self.shader.integer(arguments[2]).map(|mask| mask as u32) {
            Some(reduce::Row) => keeps(ROWS),
            Some(reduce::Column) => keeps(COLUMNS),
            Some(3) => true,
            Some(reduce::CooperativeMatrixReduce2x2) => halves(ROWS) && halves(COLUMNS),
            _ => return Err("needs a constant kind of reduction".into()),
        };
        demand(fits, "cannot give a result of this size")?;
        demand(
            self.callback(arguments[3], Some(to.scalar))?[..] == [Type::scalar(to.scalar); 2],
            "needs a function of two components",
        )
    }

    fn check_per_element(&mut self, arguments: &mut [ExprId]) -> Result<(), String> {
        demand(arguments.len() >= 3, "needs a result, a matrix and a function")?;
        let (ty, component) = (self.ty(arguments[1]), self.matrix(arguments[1])?.scalar);
        demand(self.ty(arguments[0]) == ty, "needs a result of its matrix's type")?;
        demand(self.check_writable(arguments[0]), "")?;
        let parameters = self.callback(arguments[2], Some(component))?;
        let fits = parameters.len() == arguments.len()
            && parameters.starts_with(&[Type::UINT, Type::UINT, Type::scalar(component)]);
        demand(fits, "needs a function of a row, a column, a component and each further argument")?;
        for (argument, &parameter) in arguments.iter_mut().zip(&parameters).skip(3) {
            if self.ty(*argument) != ty || parameter != Type::scalar(component) {
                *argument = self.coerce(*argument, parameter);
            }
        }
        Ok(())
    }

    /// A call that moves components between arrays, or between an array and each invocation's share of a matrix.
    pub(super) fn check_repacking(&mut self, id: SignatureId, arguments: &[ExprId]) -> Result<(), String> {
        let array = |argument: ExprId| {
            let (element, size) = self.shader.types.array(self.ty(argument)).ok_or("needs an array")?;
            let scalar =
                element.as_scalar().filter(|&it| it != Scalar::Bool && it.bits() <= 32 && !it.is_storage_float());
            scalar
                .filter(|_| size != Size::Unsized)
                .map(|scalar| (scalar, size))
                .ok_or("needs a sized array of numbers")
        };
        let bytes = |scalar: Scalar, size: Size| match size {
            Size::Fixed(length) => Size::Fixed(length.saturating_mul(scalar.bytes())),
            _ => size,
        };
        let (first, last, opcode) = (arguments[0], arguments[arguments.len() - 1], self.shader[id].opcode());
        if matches!(opcode, op::BitCastArrayQCOM | op::ExtractSubArrayQCOM) {
            let (from, to) = (array(first)?, array(last)?);
            demand(
                [from.0, to.0].iter().all(|&it| it.bits() == 32 || it == Scalar::F16),
                "does not take these elements",
            )?;
            return match opcode {
                op::BitCastArrayQCOM => {
                    demand(agree(bytes(from.0, from.1), bytes(to.0, to.1)), "needs two arrays of as many bytes")
                }
                _ => demand(from.0 == to.0, "needs two arrays of one element type"),
            };
        }
        let (list, matrix) = if opcode == op::CompositeConstructCoopMatQCOM { (first, last) } else { (last, first) };
        let ((element, length), matrix) = (array(list)?, self.matrix(matrix)?);
        let in_subgroup = agree(matrix.parameters[SCOPE], Size::Fixed(tephrite_spirv::scope::Subgroup));
        demand(matrix.family == Family::CooperativeMatrix && in_subgroup, "needs a matrix of a subgroup's scope")?;
        demand(
            element == matrix.scalar || element == Scalar::U32,
            "needs an array of `uint` or of the matrix's components",
        )?;
        let line =
            matrix.parameters[if matrix.parameters[USE] == Size::Fixed(usage::MatrixBKHR) { ROWS } else { COLUMNS }];
        demand(
            agree(bytes(element, length), bytes(matrix.scalar, line)),
            "needs an array as large as one line of the matrix",
        )
    }

    fn family_of(&self, value: ExprId) -> Option<Family> {
        self.shader.types.parametric(self.ty(value)).map(|parametric| parametric.family)
    }

    fn check_tensor_access(&mut self, loads: bool, arguments: &mut [ExprId], span: Span) -> Result<(), String> {
        let has_layout = arguments.get(3).is_some_and(|&layout| self.family_of(layout) == Some(Family::TensorLayout));
        demand(has_layout, "needs a matrix, an array, an offset and a tensor layout")?;
        let component = self.matrix(arguments[0])?.scalar;
        demand(!loads || self.check_writable(arguments[0]), "")?;
        self.check_buffer(arguments, 1, span)?;
        let has_view = arguments.get(4).is_some_and(|&view| self.family_of(view) == Some(Family::TensorView));
        let decoders = &arguments[4 + usize::from(has_view)..];
        demand(decoders.len() <= if loads { 2 } else { 0 }, "has too many arguments")?;
        if decoders.len() == 2 {
            self.require(span, "a second decoding function", "NV_cooperative_matrix_decode_vector");
        }
        for (index, &decoder) in decoders.iter().enumerate() {
            let parameters = self.callback(decoder, (index == 0).then_some(component))?;
            let fits = parameters.len() == 3 && self.shader.types.reference(parameters[0]).is_some();
            demand(fits, "needs a function of a reference and two arrays of coordinates")?;
        }
        Ok(())
    }

    fn check_tensor_setting(&mut self, opcode: u16, arguments: &mut [ExprId]) -> Checked {
        let is_view =
            matches!(opcode, op::TensorViewSetDimensionNV | op::TensorViewSetStrideNV | op::TensorViewSetClipNV);
        let family = if is_view { Family::TensorView } else { Family::TensorLayout };
        let tensor = self.shader.types.parametric(self.ty(arguments[0])).filter(|tensor| tensor.family == family);
        let dimensions = tensor
            .and_then(|tensor| tensor.parameters[0].default_value())
            .ok_or("starts with a tensor layout or view")?;
        let count = match opcode {
            op::TensorLayoutSetClampValueNV => 1,
            op::TensorViewSetClipNV => 4,
            op::TensorLayoutSliceNV => 2 * dimensions as usize,
            _ => dimensions as usize,
        };
        self.pass_all(arguments, &[(Type::UINT, Mode::In); 10][..count], count)?;
        Ok(self.ty(arguments[0]))
    }
}
