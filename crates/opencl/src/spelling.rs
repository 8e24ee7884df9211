//! Guesses what a misspelt name was meant to be.

/// "did you mean ...?" for the nearest of `candidates`, if one is near enough.
pub(crate) fn suggestion<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    const MAX_LENGTH: usize = 100;
    let limit = (written.len() / 3).min(3);
    let near = candidates.filter(|other| other.len().abs_diff(written.len()) <= limit && other.len() < MAX_LENGTH);
    let (distance, nearest) = near.map(|other| (strsim::osa_distance(written, other), other)).min()?;
    (1..=limit).contains(&distance).then(|| format!("did you mean `{nearest}`?"))
}
