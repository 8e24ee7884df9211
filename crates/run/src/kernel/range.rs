//! Ranges of work-items, and their division into regions whose work-groups all have one size.

use crate::error::{Result, fail};

/// The work-items of a launch, in one to three dimensions.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Range {
    /// How many work-items there are in each dimension.
    pub global: Vec<u32>,
    /// The size of a work-group. If empty, it is the size that the kernel requires, or one that divides `global`.
    pub local: Vec<u32>,
    /// The first global id in each dimension. If empty, zero.
    pub offset: Vec<u32>,
}

impl Range {
    /// So many work-items, in work-groups of a suitable size.
    pub fn new(global: &[u32]) -> Range {
        Range { global: global.to_vec(), ..Range::default() }
    }

    /// The same range in work-groups of this size.
    pub fn with_local(self, local: &[u32]) -> Range {
        Range { local: local.to_vec(), ..self }
    }
}

/// A range in three dimensions, with its work-group size decided.
pub(crate) struct Grid {
    pub dimensions: u32,
    pub global: [u32; 3],
    pub local: [u32; 3],
    pub offset: [u32; 3],
}

/// Neighbouring work-groups of one size.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub first_group: [u32; 3],
    pub groups: [u32; 3],
    pub local: [u32; 3],
}

/// The largest size of a work-group that is chosen unasked. Vulkan promises at least 128.
const PREFERRED_ITEMS: u32 = 64;

impl Grid {
    pub fn new(range: &Range, required: Option<[u32; 3]>) -> Result<Grid> {
        let dimensions = range.global.len();
        if !(1..=3).contains(&dimensions) {
            fail!(Argument, "a range has one to three dimensions, and this has {dimensions}");
        }
        if range.local.len() > 3 || range.offset.len() > dimensions {
            fail!(Argument, "the local size or the offset has more dimensions than the global size");
        }
        let three = |sizes: &[u32], fill| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(fill));
        let (global, offset): ([u32; 3], [u32; 3]) = (three(&range.global, 1), three(&range.offset, 0));
        let local = match (range.local.is_empty(), required) {
            (true, Some(required)) => required,
            (true, None) => dividing_size(global),
            (false, _) => three(&range.local, 1),
        };
        if let Some(required) = required.filter(|&required| required != local) {
            fail!(Argument, "the work-group size must be {}, and {} was given", show(required), show(local));
        }
        if local.contains(&0) {
            fail!(Argument, "a work-group cannot be empty");
        }
        if (0..3).any(|axis| u64::from(offset[axis]) + u64::from(global[axis]) > 1 << 32) {
            fail!(Argument, "the offset takes global ids past 32 bits");
        }
        Ok(Grid { dimensions: dimensions as u32, global, local, offset })
    }

    pub fn groups(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.global[axis].div_ceil(self.local[axis]))
    }

    pub fn is_uniform(&self) -> bool {
        (0..3).all(|axis| self.global[axis].is_multiple_of(self.local[axis]))
    }

    /// Regions that cover the range with at most `most_groups` each. Those of one work-group size are adjacent.
    pub fn regions(&self, most_groups: [u32; 3]) -> Vec<Region> {
        let mut regions = vec![Region::default()];
        for (axis, (size, most)) in self.local.into_iter().zip(most_groups).enumerate() {
            let (whole, rest) = (self.global[axis] / size, self.global[axis] % size);
            let runs = (0..whole).step_by(most as usize).map(|first| (first, most.min(whole - first), size));
            let runs = runs.chain((rest > 0).then_some((whole, 1, rest)));
            let extend = |(first, groups, size)| {
                regions.iter().copied().map(move |mut region| {
                    (region.first_group[axis], region.groups[axis], region.local[axis]) = (first, groups, size);
                    region
                })
            };
            regions = runs.flat_map(extend).collect();
        }
        regions.sort_by_key(|region| region.local);
        regions
    }
}

/// A large work-group size that divides `global`. In two or three dimensions it is a tile rather than a row, which
/// suits images.
fn dividing_size(global: [u32; 3]) -> [u32; 3] {
    let divisor = |size: u32, most: u32| (1..=most).rev().find(|&it| size.is_multiple_of(it)).unwrap_or(1);
    let y = divisor(global[1], PREFERRED_ITEMS / divisor(global[0], 16));
    let x = divisor(global[0], PREFERRED_ITEMS / y);
    [x, y, divisor(global[2], PREFERRED_ITEMS / (x * y))]
}

pub(crate) fn show([x, y, z]: [u32; 3]) -> String {
    format!("{x}x{y}x{z}")
}
