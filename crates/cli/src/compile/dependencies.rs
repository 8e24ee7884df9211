//! Dependency files, in the syntax that both Make and Ninja read.

use tephrite::flags::Arguments;

use crate::{Failure, Result, io};

/// What the `-M` flags ask for.
#[derive(Clone, Default)]
pub struct Dependencies {
    is_wanted: bool,
    /// They are written in place of the output.
    pub replaces_output: bool,
    pub file: Option<String>,
    target: Option<String>,
    has_empty_rules: bool,
}

impl Dependencies {
    /// Applies an `-M` flag, and tells whether `flag` was one.
    pub fn apply_flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<bool> {
        match flag {
            "-M" | "-MM" => self.replaces_output = true,
            "-MD" | "-MMD" => {}
            "-MF" => self.file = Some(arguments.value()?),
            "-MT" => self.target = Some(arguments.value()?),
            "-MP" => self.has_empty_rules = true,
            _ => return Ok(false),
        }
        self.is_wanted = true;
        Ok(true)
    }

    /// Writes the rule for `output`, if one is wanted.
    pub fn write(&self, output: &str, inputs: &[String], includes: &[String]) -> Result {
        if !self.is_wanted {
            return Ok(());
        }
        let mut rule = self.target.clone().map_or_else(|| escape(output), Ok)? + ":";
        for path in inputs.iter().filter(|&path| path != "-").chain(includes) {
            rule = rule + " " + &escape(path)?;
        }
        rule.push('\n');
        for path in includes.iter().filter(|_| self.has_empty_rules) {
            rule = rule + &escape(path)? + ":\n";
        }
        let default_file = || if self.replaces_output || output == "-" { "-".into() } else { format!("{output}.d") };
        io::write(&self.file.clone().unwrap_or_else(default_file), rule)
    }
}

fn escape(path: &str) -> Result<String> {
    let mut text = String::new();
    for (index, character) in path.char_indices() {
        match character {
            '\0'..' ' => return Err(Failure::Input(format!("a dependency file cannot hold the name {path:?}"))),
            // Backslashes are literal unless a space follows them.
            ' ' => text += &"\\".repeat(index - path[..index].trim_end_matches('\\').len() + 1),
            '#' => text.push('\\'),
            ':' if !(cfg!(windows) && index == 1) => text.push('\\'),
            '$' => text.push('$'),
            _ => {}
        }
        text.push(character);
    }
    Ok(text)
}
