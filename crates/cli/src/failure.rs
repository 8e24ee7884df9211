//! Why a command ends without doing its work, and how that is told.

use tephrite::Report;
use tephrite::flags::{UsageError, suggestion};

use crate::reports::Style;
use crate::{COMMANDS, Command, completions, io};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The command line is wrong. Exit status 2.
    Usage(String),
    /// An input is wrong, or a file or device failed. Exit status 1.
    Input(String),
    /// There is nothing more to say. It holds the exit status.
    Reported(u8),
}

impl From<UsageError> for Failure {
    fn from(error: UsageError) -> Self {
        Self::Usage(error.0)
    }
}

/// Prints the error's reports, which a `Failure` has no room for.
impl From<tephrite::Error> for Failure {
    fn from(error: tephrite::Error) -> Self {
        io::print_error(&Style::default().render(&error.reports));
        Self::Reported(1)
    }
}

impl Failure {
    /// Prints the failure, and returns the exit status.
    pub fn report(self, command: Option<&Command>) -> u8 {
        let (report, status) = match self {
            Self::Usage(message) => {
                let name = command.map_or(String::new(), |command| format!("{} ", command.name));
                let help = correction(&message, command).unwrap_or_else(|| format!("see `tephrite {name}--help`"));
                (Report { help: Some(help), ..Report::error(message) }, 2)
            }
            Self::Input(message) => (Report::error(message), 1),
            Self::Reported(status) => return status,
        };
        io::print_error(&Style::default().render(&[report]));
        status
    }
}

/// The flag or command that is nearest to the one which a message calls unknown.
fn correction(message: &str, command: Option<&Command>) -> Option<String> {
    let word = message.strip_prefix("unknown ")?.split('`').nth(1)?;
    match command {
        Some(command) => suggestion(word, completions::flags(command).split(' ')),
        None if word.contains('.') => Some(format!("did you mean `tephrite compile {word}`?")),
        None => suggestion(word, COMMANDS.iter().map(|command| command.name)),
    }
}
