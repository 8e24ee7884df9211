//! Errors and warnings, and the sink that collects them.

use crate::Span;
use crate::limits::{MAX_ERRORS, MAX_WARNINGS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A kind of warning, which `-WNAME`, `-Wno-NAME` and `-Werror=NAME` control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    pub name: &'static str,
    pub on_by_default: bool,
}

impl Warning {
    /// A warning that is on unless it is switched off.
    pub const fn on(name: &'static str) -> Self {
        Self { name, on_by_default: true }
    }

    /// A warning that needs its own flag, or `-Wall`.
    pub const fn off(name: &'static str) -> Self {
        Self { name, on_by_default: false }
    }
}

/// What the `-w` and `-W` flags ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WarningOptions {
    /// `-w`: no warnings at all.
    pub silent: bool,
    /// What followed each `-W`, in order: `all`, `error`, `NAME`, `no-NAME`, `error=NAME` or `no-error=NAME`.
    pub flags: Vec<String>,
}

impl WarningOptions {
    fn severity(&self, warning: Warning) -> Option<Severity> {
        let (mut enabled, mut is_error) = (None, None);
        let (mut all_enabled, mut all_errors) = (false, false);
        for flag in &self.flags {
            let (on, subject) = flag.strip_prefix("no-").map_or((true, flag.as_str()), |subject| (false, subject));
            match subject {
                "all" | "extra" | "everything" => all_enabled = on,
                "error" => all_errors = on,
                _ if subject == warning.name => enabled = Some(on),
                _ if subject.strip_prefix("error=") == Some(warning.name) => {
                    is_error = Some(on);
                    enabled = if on { Some(true) } else { enabled };
                }
                _ => {}
            }
        }
        let shown = !self.silent && enabled.unwrap_or(warning.on_by_default || all_enabled);
        shown.then_some(if is_error.unwrap_or(all_errors) { Severity::Error } else { Severity::Warning })
    }
}

/// A second place that explains a diagnostic.
#[derive(Clone, Debug)]
pub struct Note {
    /// The default span stands for no place.
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The warning's name, also when it was made an error.
    pub warning: Option<&'static str>,
    pub message: String,
    pub span: Span,
    /// A few words beside the underlined source.
    pub label: Option<String>,
    pub notes: Vec<Note>,
    /// How to fix it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.label = Some(label.into());
        self
    }

    /// Adds a note at another place, or at none with `Pos::NONE`.
    pub fn note(&mut self, span: impl Into<Span>, message: impl Into<String>) -> &mut Self {
        self.notes.push(Note { span: span.into(), message: message.into() });
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }
}

/// Collects diagnostics in the order that they are reported.
#[derive(Default)]
pub struct Diagnostics {
    pub options: WarningOptions,
    list: Vec<Diagnostic>,
    error_count: usize,
    stopped: bool,
    /// The latest diagnostic that nobody will see, kept so that its reporter can add notes to it.
    dropped: Option<Diagnostic>,
}

impl Diagnostics {
    /// Reports an error. A message starts in lower case, quotes code in backticks and has no full stop.
    #[cold]
    pub fn error(&mut self, span: impl Into<Span>, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Some(Severity::Error), None, span.into(), message.into())
    }

    /// Reports an error after which nothing else is reported, such as a limit that was passed.
    #[cold]
    pub fn fatal(&mut self, span: impl Into<Span>, message: impl Into<String>) -> &mut Diagnostic {
        let severity = (!self.stopped).then_some(Severity::Error);
        self.stopped = true;
        self.record(severity, None, span.into(), message.into())
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, span: impl Into<Span>, message: impl Into<String>) -> &mut Diagnostic {
        self.report(self.options.severity(warning), Some(warning.name), span.into(), message.into())
    }

    /// Whether a warning would be shown: ask before an analysis that only serves it.
    pub fn is_enabled(&self, warning: Warning) -> bool {
        self.options.severity(warning).is_some()
    }

    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// Whether there was a fatal error, or too many others.
    pub fn should_stop(&self) -> bool {
        self.stopped
    }

    pub fn list(&self) -> &[Diagnostic] {
        &self.list
    }

    fn report(
        &mut self,
        severity: Option<Severity>,
        warning: Option<&'static str>,
        span: Span,
        message: String,
    ) -> &mut Diagnostic {
        if severity == Some(Severity::Error) && self.error_count == MAX_ERRORS {
            self.fatal(Span::default(), format!("stopping after {MAX_ERRORS} errors"));
        }
        let has_room = |&severity: &Severity| severity == Severity::Error || self.list.len() < MAX_WARNINGS;
        self.record(severity.filter(has_room).filter(|_| !self.stopped), warning, span, message)
    }

    fn record(
        &mut self,
        shown_as: Option<Severity>,
        warning: Option<&'static str>,
        span: Span,
        message: String,
    ) -> &mut Diagnostic {
        let severity = shown_as.unwrap_or(Severity::Warning);
        let diagnostic = Diagnostic { severity, warning, message, span, label: None, notes: Vec::new(), help: None };
        if shown_as.is_none() {
            return self.dropped.insert(diagnostic);
        }
        self.error_count += usize::from(severity == Severity::Error);
        self.list.push_mut(diagnostic)
    }
}
