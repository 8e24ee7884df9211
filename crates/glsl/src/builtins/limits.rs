//! The `gl_Max…` constants, and the names by which options change them.

use smallvec::SmallVec;

use super::VARIABLES;
use crate::table::Row;

fn defaults(row: Row) -> SmallVec<[i32; 3]> {
    row.rest.split_ascii_whitespace().filter_map(|value| value.parse().ok()).collect()
}

/// A vector's limits are called `MaxMeshWorkGroupSizeX_EXT` and the like.
fn option_name(row: Row, axis: usize) -> String {
    let name = &row.name["gl_".len()..];
    if defaults(row).len() == 1 {
        return name.into();
    }
    let (stem, vendor) = name.split_at(name.trim_end_matches("EXT").trim_end_matches("NV").len());
    [stem, ["X", "Y", "Z"][axis], if vendor.is_empty() { "" } else { "_" }, vendor].concat()
}

/// The values of a constant, after the options that change it.
pub(crate) fn values(name: &str, changed: &[(String, i32)]) -> SmallVec<[i32; 3]> {
    let row = VARIABLES.rows(name).next().expect("the limit is in the table");
    let mut values = defaults(row);
    for (axis, value) in values.iter_mut().enumerate().filter(|_| !changed.is_empty()) {
        let name = option_name(row, axis);
        *value = changed.iter().rfind(|option| option.0 == name).map_or(*value, |option| option.1);
    }
    values
}

/// Each name that [`Options::limits`](crate::Options::limits) can hold, with its default.
pub fn default_limits() -> impl Iterator<Item = (String, i32)> {
    let rows = VARIABLES.all().filter(|row| row.word(0) == "limit");
    rows.flat_map(|row| defaults(row).into_iter().enumerate().map(move |(axis, value)| (option_name(row, axis), value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_change_limits() {
        let changed = [("MaxTaskWorkGroupSizeY_EXT".into(), 7), ("MaxDrawBuffers".into(), 2)];
        assert_eq!(values("gl_MaxTaskWorkGroupSizeEXT", &changed)[..], [128, 7, 128]);
        assert_eq!(values("gl_MaxTaskWorkGroupSizeNV", &changed)[..], [32, 1, 1]);
        assert_eq!(values("gl_MaxDrawBuffers", &changed)[..], [2]);
    }
}
