//! Why a command ends without doing its work, and how that is told.

use tephrite::Report;
use tephrite::flags::UsageError;

use crate::reports::Style;
use crate::{Command, io};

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
                (Report { help: Some(format!("see `tephrite {name}--help`")), ..Report::error(message) }, 2)
            }
            Self::Input(message) => (Report::error(message), 1),
            Self::Reported(status) => return status,
        };
        io::print_error(&Style::default().render(&[report]));
        status
    }
}
