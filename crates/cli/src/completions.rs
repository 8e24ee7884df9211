//! `tephrite completions`: scripts for shells, made from the commands' help.

use tephrite::flags::{Argument, Arguments};

use crate::{COMMANDS, Command, Failure, Result, io};

pub const HELP: &str = "\
Print a script that completes tephrite's commands and flags.

Usage: tephrite completions SHELL

  bash    source <(tephrite completions bash)
  zsh     source <(tephrite completions zsh), after compinit
  fish    tephrite completions fish | source
";

pub fn run(mut arguments: Arguments) -> Result {
    let (Some(Argument::Operand(shell)), None) = (arguments.next_argument()?, arguments.next_argument()?) else {
        return Err(Failure::Usage("name one shell: bash, zsh or fish".into()));
    };
    let names = COMMANDS.iter().map(|command| command.name).collect::<Vec<_>>().join(" ");
    let cases: String =
        COMMANDS.iter().map(|command| format!("        {}) flags='{}' ;;\n", command.name, flags(command))).collect();
    io::print(match shell.as_str() {
        "bash" => format!(
            r#"_tephrite() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} flags
    case ${{COMP_WORDS[1]}} in
{cases}    esac
    if ((COMP_CWORD == 1)); then flags='{names}'; elif [[ $word != -* ]]; then return; fi
    COMPREPLY=($(compgen -W "$flags" -- "$word"))
}}
complete -o default -F _tephrite tephrite
"#
        ),
        "zsh" => format!(
            r#"_tephrite() {{
    local flags
    case $words[2] in
{cases}    esac
    if ((CURRENT == 2)); then compadd {names}; elif [[ $PREFIX == -* ]]; then compadd -- ${{=flags}}; else _files; fi
}}
compdef _tephrite tephrite
"#
        ),
        "fish" => COMMANDS.iter().map(fish).collect(),
        _ => return Err(Failure::Usage(format!("unknown shell `{shell}`: expected bash, zsh or fish"))),
    })
}

fn fish(command: &Command) -> String {
    let option = |flag: &str| {
        flag.strip_prefix("--").map_or_else(|| format!(" -o {}", &flag[1..]), |long| format!(" -l {long}"))
    };
    let (name, options) = (command.name, flags(command).split(' ').map(option).collect::<String>());
    format!(
        "complete -c tephrite -f -n __fish_use_subcommand -a {name} -d \"{}\"\n\
         complete -c tephrite -n '__fish_seen_subcommand_from {name}'{options}\n",
        command.summary
    )
}

/// The flags in the first column of a command's help, with spaces between them.
pub fn flags(command: &Command) -> String {
    let lines = command.help.iter().flat_map(|part| part.lines());
    let columns = lines.filter(|line| line.starts_with("  -")).filter_map(|line| line.trim_start().split("  ").next());
    let is_name = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    let flags = columns
        .flat_map(|column| column.split(", "))
        .filter_map(|item| item.split(|character| !is_name(character)).next());
    flags.filter(|flag| flag.starts_with('-') && flag.len() > 1).chain(["--help"]).collect::<Vec<_>>().join(" ")
}
