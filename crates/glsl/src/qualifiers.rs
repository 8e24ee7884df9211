//! What can be said of a declaration beside its type.

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    /// A local variable, a member, or a parameter without a direction.
    #[default]
    None,
    /// A global variable of one invocation.
    Private,
    In,
    Out,
    InOut,
    Uniform,
    Buffer,
    Shared,
    TaskPayload,
    Payload,
    PayloadIn,
    HitAttribute,
    CallableData,
    CallableDataIn,
    HitObjectAttribute,
    HitObjectAttributeNv,
    TileImage,
    ResourceHeap,
    SamplerHeap,
    /// Named by `spirv_storage_class`.
    Spirv(u32),
}

impl Storage {
    pub fn is_stage_interface(self) -> bool {
        matches!(self, Self::In | Self::Out)
    }

    /// What an operand such as `p10` in a built-in's recipe looks for at a location.
    pub fn of_location_operand(word: &str) -> Option<&'static [Self]> {
        match word.as_bytes() {
            [b'p', b'0'..=b'9', ..] => Some(&[Self::Payload, Self::PayloadIn]),
            [b'c', b'0'..=b'9', ..] => Some(&[Self::CallableData, Self::CallableDataIn]),
            [b'h', b'0'..=b'9', ..] => Some(&[Self::HitObjectAttribute, Self::HitObjectAttributeNv]),
            _ => None,
        }
    }

    pub fn is_heap(self) -> bool {
        matches!(self, Self::ResourceHeap | Self::SamplerHeap)
    }

    pub fn is_resource(self) -> bool {
        matches!(self, Self::Uniform | Self::Buffer)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    #[default]
    None,
    Low,
    Medium,
    High,
}

impl Precision {
    pub fn is_relaxed(self) -> bool {
        matches!(self, Self::Low | Self::Medium)
    }
}

/// Qualifiers that are either present or not, as a bit set.
pub(crate) type Flags = u64;

macro_rules! flags {
    ($bit:expr;) => {};
    ($bit:expr; $name:ident $($rest:ident)*) => {
        pub const $name: super::Flags = 1 << ($bit);
        flags!($bit + 1; $($rest)*);
    };
}

pub(crate) mod flag {
    flags!(0;
        CONST INVARIANT PRECISE NONUNIFORM
        SMOOTH FLAT NOPERSPECTIVE EXPLICIT_INTERPOLATION PER_VERTEX
        CENTROID SAMPLE PATCH PER_PRIMITIVE PER_VIEW PER_TASK
        COHERENT DEVICE_COHERENT QUEUE_FAMILY_COHERENT WORKGROUP_COHERENT SUBGROUP_COHERENT SHADER_CALL_COHERENT
        NONPRIVATE VOLATILE NONTEMPORAL RESTRICT READONLY WRITEONLY
        STD140 STD430 SCALAR ROW_MAJOR COLUMN_MAJOR
        PUSH_CONSTANT BUFFER_REFERENCE SHADER_RECORD HIT_OBJECT_RECORD
        PASSTHROUGH VIEWPORT_RELATIVE OVERRIDE_COVERAGE
        BY_REFERENCE LITERAL HEAP BUFFER_TYPE TILE_ATTACHMENT
        // What the checks find out, which the source does not state.
        IMPLIED_PACKING DEPTH
    );
    pub const INTERPOLATION: super::Flags = SMOOTH | FLAT | NOPERSPECTIVE | EXPLICIT_INTERPOLATION | PER_VERTEX;
    pub const AUXILIARY: super::Flags = CENTROID | SAMPLE | PATCH;
    pub const MESH: super::Flags = PER_PRIMITIVE | PER_VIEW | PER_TASK;
    pub const ANY_COHERENT: super::Flags = COHERENT
        | DEVICE_COHERENT
        | QUEUE_FAMILY_COHERENT
        | WORKGROUP_COHERENT
        | SUBGROUP_COHERENT
        | SHADER_CALL_COHERENT;
    pub const MEMORY: super::Flags =
        ANY_COHERENT | NONPRIVATE | VOLATILE | NONTEMPORAL | RESTRICT | READONLY | WRITEONLY;
    pub const PACKING: super::Flags = STD140 | STD430 | SCALAR;
    pub const MATRIX_ORDER: super::Flags = ROW_MAJOR | COLUMN_MAJOR;
    pub const BLOCK_KIND: super::Flags =
        PUSH_CONSTANT | BUFFER_REFERENCE | SHADER_RECORD | HIT_OBJECT_RECORD | BUFFER_TYPE;
    pub const LAYOUT: super::Flags = PACKING
        | MATRIX_ORDER
        | BLOCK_KIND
        | PASSTHROUGH
        | VIEWPORT_RELATIVE
        | OVERRIDE_COVERAGE
        | HEAP
        | TILE_ATTACHMENT;
}

/// Qualifiers that carry a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    ConstantId,
    Attachment,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    ReferenceAlign,
    DescriptorStride,
    DescriptorSize,
    /// An expression, as it need not be constant.
    HeapOffset,
    Bank,
    BankOffset,
    SecondaryViewOffset,
    /// The row of an image format.
    Format,
    /// The row of a built-in variable.
    BuiltIn,
    /// A `spirv_decorate`; it may repeat.
    Decoration,
    // The rest describe the whole shader.
    /// The row of an execution mode; it may repeat.
    Mode,
    Vertices,
    Invocations,
    MaxVertices,
    MaxPrimitives,
    Views,
    LocalSize(u8),
    LocalSizeId(u8),
    TileShadingRate(u8),
}

impl Key {
    pub fn describes_shader(self) -> bool {
        use Key::*;
        matches!(
            self,
            Mode | Vertices
                | Invocations
                | MaxVertices
                | MaxPrimitives
                | Views
                | LocalSize(_)
                | LocalSizeId(_)
                | TileShadingRate(_)
        )
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Qualifiers {
    pub storage: Storage,
    pub precision: Precision,
    pub flags: Flags,
    pub values: SmallVec<[(Key, u32); 2]>,
}

impl Qualifiers {
    pub fn has(&self, any: Flags) -> bool {
        self.flags & any != 0
    }

    pub fn all(&self, key: Key) -> impl Iterator<Item = u32> + '_ {
        self.values.iter().filter(move |value| value.0 == key).map(|value| value.1)
    }

    pub fn get(&self, key: Key) -> Option<u32> {
        self.all(key).next()
    }

    pub fn gives(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    pub fn set(&mut self, key: Key, value: u32) {
        if !matches!(key, Key::Mode | Key::Decoration) {
            self.remove(key);
        }
        self.values.push((key, value));
    }

    pub fn remove(&mut self, key: Key) {
        self.values.retain(|value| value.0 != key);
    }

    /// Takes `other`'s choice within a group of exclusive flags, unless one is already made.
    pub fn default_to(&mut self, other: Flags, group: Flags) {
        if !self.has(group) {
            self.flags |= other & group;
        }
    }

    pub fn has_layout(&self) -> bool {
        self.has(flag::LAYOUT) || self.values.iter().any(|value| !matches!(value.0, Key::Decoration | Key::BuiltIn))
    }
}
