//! The words of `tephrite run`, from the input's first line. The rest is the file that they call `a.npy` or `a.png`.

use tephrite_run::Job;
use tephrite_run::data::{Array, Element};

/// With more digits, a size or a repeat may rightly ask for more time and memory than the fuzzer allows.
const MAX_DIGITS: usize = 5;

pub fn read(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let (line, file) = (String::from_utf8_lossy(parts.next().unwrap_or_default()), parts.next().unwrap_or_default());
    let Ok(job) = Job::parse(line.split(' ')) else { return };
    for (name, value) in &job.arguments {
        let may_be_large = ["zeros", "random", "*", ".."].iter().any(|word| value.contains(word));
        if value.contains('/') || (may_be_large && value.bytes().filter(u8::is_ascii_digit).count() > MAX_DIGITS) {
            continue;
        }
        for path in ["a.npy", "a.png"].into_iter().filter(|path| value.ends_with(path)) {
            std::fs::write(path, file).expect("the fuzzer's folder can be written");
        }
        // An argument's name stands for the type of its parameter.
        if let Ok(array) = Array::from_argument(value, Element::from_name(name).as_ref()) {
            let _ = (format!("{array:#}"), array.encode("b.npy".as_ref()), array.encode("b.png".as_ref()));
        }
    }
}
