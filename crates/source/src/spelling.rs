//! Guesses what a misspelt name was meant to be.

/// "did you mean ...?" for the nearest of `candidates`, if one is near enough. Case counts only between equals.
#[cold]
pub fn suggestion<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    const MAX_LENGTH: usize = 100;
    let (limit, lowercase) = ((written.len() / 3).min(3), written.to_ascii_lowercase());
    let is_rival = |other: &&str| other.len().abs_diff(written.len()) <= limit && other.len() < MAX_LENGTH;
    let scored = candidates.filter(|other| is_rival(other) && *other != written).filter_map(|other| {
        let distance = strsim::osa_distance(&lowercase, &other.to_ascii_lowercase());
        (distance <= limit).then(|| (distance, strsim::osa_distance(written, other), other))
    });
    scored.min().map(|(.., nearest)| format!("did you mean `{nearest}`?"))
}
