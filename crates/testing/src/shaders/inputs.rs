//! Seeded inputs for a compute or fragment shader, from its reflection alone.

use std::collections::BTreeMap;
use std::path::Path;

use tephrite::spirv::reflect::{ArrayLength, Decorations, Reflection, Slot, Type, TypeId};
use tephrite::spirv::{decoration, execution_model, storage_class};
use tephrite_run::data::{Number, Scalar};
use tephrite_run::{Job, Program, Range};

use crate::generator::Random;

/// About how many bytes a run-time array gets.
const ARRAY_BYTES: u64 = 1 << 15;
/// The integers in uniforms and push constants, which are mostly sizes. Each list is tried in a launch of its own.
pub const SIZES: &[&[u64]] = &[&[1, 2, 3, 4], &[1, 1, 32, 64], &[256]];
/// Integers for a shader that copies `bool`s, which the host cannot tell from integers and glslc copies as they are.
pub const TRUTHS: &[&[u64]] = &[&[0, 1], &[0, 1]];

/// Where each scalar of a member lies, and whether it is within an array of structures.
type Scalars = Vec<(usize, Scalar, bool)>;

pub struct Inputs {
    /// Each launch, with the first contents of each member.
    launches: Vec<(Job, BTreeMap<String, Vec<u8>>)>,
    members: BTreeMap<String, Scalars>,
    first_members: BTreeMap<Slot, String>,
}

/// Every number that the launches left in their outputs.
pub struct Results {
    outputs: Vec<(String, Vec<Number>)>,
    /// Whether any of them is not what it was before.
    pub has_news: bool,
}

fn scalars(
    module: &Reflection,
    ty: TypeId,
    member: &Decorations,
    at: u64,
    packed: bool,
    into: &mut Scalars,
) -> Result<(), String> {
    let mut repeat = |part: TypeId, count: u64, stride: u64, packed: bool| {
        (0..count).try_for_each(|index| scalars(module, part, member, at + index * stride, packed, into))
    };
    let scalar = match &module[ty] {
        &Type::Int { bits, signed } => Scalar::of_kind(if signed { 'i' } else { 'u' }, bits as usize / 8),
        &Type::Float { bits, encoding: None } => Scalar::of_kind('f', bits as usize / 8),
        &Type::Vector { component, count } => {
            return repeat(component, count.into(), module.size_of(component), packed);
        }
        &Type::Matrix { column, count } => {
            let Type::Vector { component, count: rows } = module[column] else { unreachable!("a column is a vector") };
            let (lines, length) = if member.has(decoration::RowMajor) { (rows, count) } else { (count, rows) };
            let (stride, size) = (member.get(decoration::MatrixStride).unwrap_or(0), module.size_of(component));
            let offset = |i: u32| u64::from(i / length * stride) + u64::from(i % length) * size;
            return (0..lines * length)
                .try_for_each(|i| scalars(module, component, member, at + offset(i), packed, into));
        }
        &Type::Array { element, length, stride } => {
            let stride = u64::from(stride.unwrap_or(1));
            let is_data = length == ArrayLength::Runtime && matches!(module[element], Type::Struct(_));
            return repeat(
                element,
                length.elements().unwrap_or(ARRAY_BYTES.div_ceil(stride)).min(1 << 16),
                stride,
                packed || is_data,
            );
        }
        Type::Struct(definition) => {
            return definition.members.iter().try_for_each(|it| {
                scalars(module, it.ty, &it.decorations, at + u64::from(it.offset().unwrap_or(0)), packed, into)
            });
        }
        _ => None,
    };
    into.push((at as usize, scalar.ok_or("has inputs that cannot be made up")?, packed));
    Ok(())
}

/// Floats are sixteenths from -2 to 2, so that sums and single products are exact.
fn fill(scalars: &Scalars, sizes: Option<&[u64]>, random: &mut Random) -> Vec<u8> {
    let mut bytes = vec![0; scalars.iter().map(|it| it.0 + it.1.size()).max().unwrap_or(0)];
    for &(at, scalar, packed) in scalars {
        let number = match sizes {
            _ if scalar.is_float() => {
                Number::parse(scalar, &((random.below(65) as f64 - 32.0) / 16.0).to_string()).expect("it is a float")
            }
            Some(sizes) => Number { scalar, bits: random.pick(sizes) },
            None if packed || scalar.size() < 4 => Number { scalar, bits: random.bits() >> (64 - 8 * scalar.size()) },
            None => Number { scalar, bits: random.below(8) as u64 },
        };
        number.write(&mut bytes[at..]);
    }
    bytes
}

fn slot_name(slot: Slot) -> String {
    match slot.set {
        0 => format!("binding{}", slot.binding),
        set => format!("set{set}.binding{}", slot.binding),
    }
}

/// The name of each binding's first member. Where blocks share a binding, modules may differ in which one is left.
fn first_members(module: &Reflection) -> BTreeMap<Slot, String> {
    let named = module.bindings(&module.entry_points[0]).into_iter().filter_map(|it| match &module[it.element] {
        Type::Struct(block) => Some((it.slot, format!("{}.{}", slot_name(it.slot), block.members.first()?.name))),
        _ => None,
    });
    named.collect()
}

impl Inputs {
    /// Writes the inputs into `folder`, or says why there can be none.
    pub fn of(words: &[u32], integers: &[&[u64]], folder: &Path) -> Result<Self, String> {
        let module = tephrite::spirv::reflect(words).map_err(|error| error.to_string())?;
        let entry = &module.entry_points[0];
        let mut job = Job { folder: folder.into(), ..Job::default() };
        // Constants that share an id, such as a size and a work-group's size, must agree as they do in real use.
        let mut constants = BTreeMap::<u32, Vec<u64>>::new();
        module.spec_constants.iter().for_each(|it| constants.entry(it.id).or_default().push(it.default));
        let shared = constants
            .iter()
            .filter(|it| it.1.len() > 1)
            .filter_map(|(&id, defaults)| Some((id, *defaults.iter().max()?)));
        let shared: BTreeMap<u32, u64> = shared.collect();
        job.constants = shared.iter().map(|(id, value)| (id.to_string(), value.to_string())).collect();
        job.range =
            match (entry.execution_model, entry.workgroup_size) {
                (execution_model::Fragment, _) => Range::new(&[8, 8]),
                (_, Some(size)) => Range::new(&size.map(|axis| {
                    axis.spec_id.and_then(|id| shared.get(&id).copied()).or(axis.default).unwrap_or(1) as u32
                })),
                _ => return Err("is neither a compute nor a fragment shader".into()),
            };
        let bound = module.bindings(entry).into_iter().map(|it| (slot_name(it.slot), it.element, it.descriptor_type));
        let is_uniform = |kind| kind == tephrite::spirv::reflect::DescriptorType::UniformBuffer;
        let pushed = module.variables_in(entry, storage_class::PushConstant).map(|it| ("push".to_owned(), it.ty, true));
        let (mut members, mut uniforms, mut taken) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (name, ty, holds_sizes) in bound.map(|it| (it.0, it.1, is_uniform(it.2))).chain(pushed) {
            match &module[ty] {
                Type::Struct(block) => {
                    for member in &block.members {
                        let (place, own) = ((name.clone(), member.offset()), format!("{name}.{}", member.name));
                        if !taken.contains(&place) {
                            taken.push(place);
                            uniforms.extend(holds_sizes.then(|| own.clone()));
                            scalars(
                                &module,
                                member.ty,
                                &member.decorations,
                                0,
                                false,
                                members.entry(own).or_default(),
                            )?;
                        }
                    }
                }
                Type::Image(image) | Type::SampledImage(image) if job.arguments.iter().all(|it| it.0 != name) => {
                    let axes = [1, 2, 3, 2, 2, 1].get(image.dim as usize).ok_or("has inputs that cannot be made up")?;
                    let layers = if image.dim == tephrite::spirv::dim::Cube {
                        "x6"
                    } else if image.arrayed {
                        "x2"
                    } else {
                        ""
                    };
                    job.arguments.push((name, format!("random:{}{layers}", vec!["8"; *axes].join("x"))));
                }
                _ => {}
            }
        }
        let mut launches = Vec::new();
        for (index, sizes) in
            integers.iter().copied().enumerate().take(if uniforms.is_empty() { 1 } else { integers.len() })
        {
            let (mut random, mut job, mut contents) = (Random::new(index as u64), job.clone(), BTreeMap::new());
            for (name, scalars) in &members {
                let (file, bytes) =
                    (format!("{index}.{name}"), fill(scalars, uniforms.contains(name).then_some(sizes), &mut random));
                std::fs::write(folder.join(&file), &bytes).map_err(|error| error.to_string())?;
                job.arguments.push((name.clone(), format!("uchar:raw:{file}")));
                contents.insert(name.clone(), bytes);
            }
            launches.push((job, contents));
        }
        Ok(Self { launches, members, first_members: first_members(&module) })
    }

    /// Makes each launch cover at least `count` work-items, or draw `count` pixels.
    pub fn enlarge(&mut self, count: u32) {
        for (job, _) in &mut self.launches {
            match job.range.global[..] {
                [_, _] => job.range = Range::new(&[count.isqrt(); 2]),
                _ => job.range.global[0] = job.range.global[0].max(count),
            }
        }
    }

    /// The launches, with the names that a module has for their arguments.
    pub fn jobs(&self, words: &[u32]) -> Result<Vec<Job>, String> {
        let aliases = self.aliases(words)?;
        let mut jobs: Vec<Job> = self.launches.iter().map(|launch| launch.0.clone()).collect();
        for (name, _) in jobs.iter_mut().flat_map(|job| &mut job.arguments) {
            *name = aliases.iter().find(|it| it.0 == name).map_or(&*name, |it| &it.1).clone();
        }
        Ok(jobs)
    }

    fn aliases(&self, words: &[u32]) -> Result<Vec<(&String, String)>, String> {
        let mut own = first_members(&tephrite::spirv::reflect(words).map_err(|error| error.to_string())?);
        Ok(self.first_members.iter().filter_map(|(slot, name)| Some((name, own.remove(slot)?))).collect())
    }

    pub fn run(&self, program: &Program, words: &[u32]) -> Result<Results, String> {
        let (aliases, mut results) = (self.aliases(words)?, Results { outputs: Vec::new(), has_news: false });
        for (job, (_, before)) in self.jobs(words)?.iter().zip(&self.launches) {
            let outcome = job.run(std::slice::from_ref(program)).map_err(|error| error.to_string())?;
            let mut names: Vec<&str> = outcome.outputs().collect();
            names.sort_unstable();
            for name in names {
                let array = outcome.read(name).map_err(|error| error.to_string())?;
                let name = aliases.iter().find(|it| it.1 == name).map_or(name, |it| it.0);
                let numbers: Vec<Number> = match self.members.get(name) {
                    Some(scalars) => {
                        scalars.iter().map(|&(at, scalar, _)| Number::read(scalar, &array.bytes()[at..])).collect()
                    }
                    None => array.numbers().collect(),
                };
                results.has_news |=
                    before.get(name).map_or(numbers.iter().any(|it| it.bits != 0), |before| before != array.bytes());
                results.outputs.push((name.into(), numbers));
            }
        }
        Ok(results)
    }
}

/// Integers must be equal. Floats may differ by what another order of rounding explains.
fn agree(a: Number, b: Number) -> bool {
    let (x, y, tolerance) = (a.to_f64(), b.to_f64(), if a.scalar.size() == 2 { 1e-2 } else { 1e-4 });
    a.bits == b.bits
        || (a.scalar.is_float() && ((x.is_nan() && y.is_nan()) || (x - y).abs() <= tolerance * x.abs().max(1.0)))
}

impl Results {
    /// The first number that `other` has differently.
    pub fn difference(&self, other: &Results) -> Option<String> {
        let shape = |results: &Results| results.outputs.iter().map(|it| (it.0.clone(), it.1.len())).collect::<Vec<_>>();
        if shape(self) != shape(other) {
            return Some("the outputs are other ones".into());
        }
        self.outputs.iter().zip(&other.outputs).find_map(|((name, expected), (_, found))| {
            let index = expected.iter().zip(found).position(|(&a, &b)| !agree(a, b))?;
            Some(format!("number {index} of `{name}` is {} and not {}", found[index], expected[index]))
        })
    }
}
