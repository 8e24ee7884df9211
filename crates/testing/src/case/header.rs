//! Reads the directives in a test's comments. `docs/testing.md` describes them.

use crate::Driver;

const KEYS: [&str; 11] =
    ["flags", "only", "with", "has", "lacks", "error", "run", "expect", "prints", "prints in any order", "fails"];

#[derive(Default)]
pub struct Header {
    /// The whole test is repeated for each set of flags.
    pub flags: Vec<Vec<String>>,
    pub drivers: Vec<Driver>,
    /// Files with further stages.
    pub with: Vec<String>,
    /// Text that the module's assembly must (`true`) or must not hold.
    pub assembly: Vec<(bool, String)>,
    /// Parts of the message with which the compiler must refuse the file.
    pub errors: Vec<String>,
    pub launches: Vec<Launch>,
}

#[derive(Default)]
pub struct Launch {
    pub line: usize,
    pub words: Vec<String>,
    pub expectations: Vec<String>,
    pub printed: Vec<String>,
    pub any_order: bool,
    /// Parts of the message with which the launch must be refused.
    pub failures: Vec<String>,
}

impl Header {
    pub fn parse(source: &str) -> Result<Header, String> {
        let mut header = Header::default();
        for (line, key, text) in directives(source)? {
            header.add(line, key, text).map_err(|cause| format!("line {line}: {cause}"))?;
        }
        let is_idle = |it: &&Launch| it.expectations.is_empty() && it.printed.is_empty() && it.failures.is_empty();
        if let Some(launch) = header.launches.iter().find(is_idle) {
            return Err(format!("line {}: nothing is expected of this `run:`", launch.line));
        }
        match (header.errors.is_empty(), header.launches.is_empty() && header.assembly.is_empty()) {
            (true, true) => {
                return Err("the file tests nothing; files that other tests use belong in a `support` folder".into());
            }
            (false, false) => return Err("a file with `error:` gives no module to run or look at".into()),
            _ => {}
        }
        if header.flags.is_empty() {
            header.flags.push(Vec::new());
        }
        if header.drivers.is_empty() {
            header.drivers = Driver::ALL.to_vec();
        }
        Ok(header)
    }

    fn add(&mut self, line: usize, key: &str, text: String) -> Result<(), String> {
        match key {
            "flags" => self.flags.push(words(&text)),
            "only" => self.drivers.push(Driver::ALL.into_iter().find(|it| it.name() == text).ok_or("no such driver")?),
            "with" => self.with.extend(words(&text)),
            "has" | "lacks" => self.assembly.push((key == "has", text)),
            "error" => self.errors.push(text),
            "run" => self.launches.push(Launch { line, words: words(&text), ..Launch::default() }),
            _ => {
                let launch = self.launches.last_mut().ok_or(format!("`{key}:` belongs after a `run:`"))?;
                launch.any_order |= key == "prints in any order";
                match key {
                    "expect" => launch.expectations.push(text),
                    "fails" => launch.failures.push(text),
                    _ => launch.printed.push(text),
                }
            }
        }
        Ok(())
    }
}

/// Each directive's line number, key and text. An indented comment line continues the directive above it.
fn directives(source: &str) -> Result<Vec<(usize, &str, String)>, String> {
    let (mut found, mut open, mut at_top) = (Vec::<(usize, &str, String)>::new(), false, true);
    for (number, line) in (1..).zip(source.lines()) {
        let comment = line.strip_prefix("//").or(line.strip_prefix(';'));
        at_top &= comment.is_some();
        let comment = comment.unwrap_or("");
        if let Some((.., text)) = found.last_mut().filter(|_| open && comment.starts_with("  ")) {
            *text = format!("{text} {}", comment.trim());
            continue;
        }
        let (key, text) = comment.trim_start().split_once(':').unwrap_or_default();
        open = KEYS.contains(&key);
        if open {
            found.push((number, key, text.strip_prefix(' ').unwrap_or(text).trim_end().to_owned()));
        } else if at_top && !key.is_empty() && key.bytes().all(|letter| letter.is_ascii_lowercase()) {
            return Err(format!("line {number}: `{key}:` is not one of the directives {KEYS:?}"));
        }
    }
    Ok(found)
}

/// Splits at spaces, except after a comma, so that lists can be spread out.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for word in text.split_whitespace() {
        match words.last_mut() {
            Some(last) if last.ends_with(',') => *last += word,
            _ => words.push(word.to_owned()),
        }
    }
    words
}
