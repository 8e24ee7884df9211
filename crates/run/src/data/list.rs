//! Lists of numbers as text: `1,2,3`, with `0..8` for a run of integers and `1.5*4` for repeats.

use crate::error::{Error, Result, fail};

const MAX_ITEMS: u64 = 1 << 26;

/// Calls `visit` with the text of each number in a list. Commas or spaces part the items.
pub fn for_each_item(list: &str, visit: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let mut total = 0u64;
    if list.trim_end().trim_end_matches(',').split(',').any(|item| item.trim().is_empty()) {
        fail!(Argument, "a number is missing in `{list}`");
    }
    for item in list.split(|it: char| it == ',' || it.is_whitespace()).filter(|item| !item.is_empty()) {
        let wrong =
            || Error::Argument(format!("`{item}` is not a number, a run such as `0..8` or a repeat such as `1*8`"));
        let (value, repeats) = match item.split_once('*') {
            Some((value, repeats)) => (value, repeats.parse::<u64>().map_err(|_| wrong())?),
            None => (item, 1),
        };
        let run = match value.split_once("..") {
            Some((from, to)) => {
                let bounds = from.parse::<i64>().ok().zip(to.parse::<i64>().ok());
                Some(bounds.filter(|(from, to)| from < to).ok_or_else(wrong)?)
            }
            None => None,
        };
        total = total.saturating_add(repeats.saturating_mul(run.map_or(1, |(from, to)| to.abs_diff(from))));
        if total > MAX_ITEMS {
            fail!(Argument, "a list holds at most {MAX_ITEMS} numbers; use a file for more");
        }
        for _ in 0..repeats {
            match run {
                Some((from, to)) => (from..to).try_for_each(|number| visit(&number.to_string()))?,
                None => visit(value)?,
            }
        }
    }
    Ok(())
}
