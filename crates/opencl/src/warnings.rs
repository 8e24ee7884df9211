//! The warnings of OpenCL C, under the names that `-W` flags use.

use tephrite_source::Warning;

pub(crate) const ARRAY_BOUNDS: Warning = Warning::on("array-bounds");
pub(crate) const DISCARDED_QUALIFIERS: Warning = Warning::on("discarded-qualifiers");
pub(crate) const DIVERGENT_BARRIER: Warning = Warning::on("divergent-barrier");
pub(crate) const DIVISION_BY_ZERO: Warning = Warning::on("division-by-zero");
pub(crate) const EXCESS_INITIALIZERS: Warning = Warning::on("excess-initializers");
pub(crate) const FORMAT: Warning = Warning::on("format");
pub(crate) const IGNORED_ATTRIBUTES: Warning = Warning::on("ignored-attributes");
pub(crate) const INCOMPATIBLE_POINTER_TYPES: Warning = Warning::on("incompatible-pointer-types");
pub(crate) const LITERAL_RANGE: Warning = Warning::on("literal-range");
pub(crate) const MISSING_DECLARATIONS: Warning = Warning::on("missing-declarations");
pub(crate) const POINTER_INTEGER_COMPARE: Warning = Warning::on("pointer-integer-compare");
pub(crate) const RETURN_TYPE: Warning = Warning::on("return-type");
pub(crate) const UNINITIALIZED: Warning = Warning::on("uninitialized");
pub(crate) const UNKNOWN_ATTRIBUTES: Warning = Warning::on("unknown-attributes");
pub(crate) const UNKNOWN_PRAGMAS: Warning = Warning::on("unknown-pragmas");
pub(crate) const UNSUPPORTED_EXTENSION: Warning = Warning::on("unsupported-extension");
