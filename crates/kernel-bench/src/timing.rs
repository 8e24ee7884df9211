//! Runs two modules on one case, checks that they agree, and times them in turn.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use tephrite_run::{
    Argument, Buffer, ChannelOrder, ChannelType, Device, DeviceKind, Image, ImageFormat, ImageKind, Program,
};

use crate::Result;
use crate::cases::{Case, Data, Element};

/// The least time of several counts, since other work on the machine only ever adds to it.
const PIPELINES: usize = 6;
const LAUNCHES_PER_PIPELINE: usize = 8;

#[derive(Clone, Copy)]
pub struct Times {
    pub run: Duration,
    /// How much more CPU time a module's first launch takes than a later one. Some drivers compile only then.
    pub pipeline: Duration,
}

/// `tolerance` is relative to the largest result.
pub fn compare(device: &Device, case: &Case, modules: [&[u32]; 2], tolerance: f64) -> Result<[Times; 2]> {
    let arguments = case.arguments.iter().map(|data| argument(device, data)).collect::<Result<Vec<_>>>()?;
    let result = arguments.iter().zip(&case.arguments).find_map(|pair| match pair {
        (Argument::Buffer(output), &Data::Result(element, length)) => Some((output, element, length)),
        _ => None,
    });
    let (output, element, length) = result.ok_or("no argument is a result")?;
    let [mut run, mut first, mut later] = [[Duration::MAX; 2]; 3];
    for round in 0..PIPELINES {
        let (mut programs, mut results) = (Vec::new(), [Vec::new(), Vec::new()]);
        // The second finds the driver's compiler in the caches, so they take turns.
        for side in [round % 2, 1 - round % 2] {
            output.write(0, &vec![0; length])?;
            let program = Program::new(device, modules[side])?;
            let start = cpu_time();
            if let Some(fault) = program.launch(case.kernel, &arguments, &case.range)?.failed_checks.pop() {
                return Err(fault.into());
            }
            first[side] = (cpu_time() - start).min(first[side]);
            programs.push((side, program));
            results[side] = output.read()?;
        }
        check(element, &results[0], &results[1], tolerance)?;
        for &(side, ref program) in programs.iter().cycle().take(2 * LAUNCHES_PER_PIPELINE) {
            let start = cpu_time();
            run[side] = program.launch(case.kernel, &arguments, &case.range)?.time.min(run[side]);
            later[side] = (cpu_time() - start).min(later[side]);
        }
    }
    // On a busy machine no long launch runs undisturbed. On a CPU, its CPU time is then the closer bound.
    if device.adapter().kind() == DeviceKind::Cpu {
        run = [0, 1].map(|side| run[side].min(later[side]));
    }
    Ok([0, 1].map(|side| Times { run: run[side], pipeline: first[side].saturating_sub(later[side]) }))
}

/// Of all this process's threads, which are also the driver's.
fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

fn argument(device: &Device, data: &Data) -> Result<Argument> {
    Ok(match data {
        Data::Result(_, length) => Argument::Buffer(Buffer::zeroed(device, *length)?),
        Data::Buffer(bytes) => Argument::Buffer(Buffer::new(device, bytes)?),
        Data::Value(bytes) => Argument::Value(bytes.clone()),
        Data::Local(length) => Argument::Local(*length),
        Data::Image(side, bytes) => {
            let format = ImageFormat { order: ChannelOrder::Rgba, channel: ChannelType::Unorm8 };
            Argument::Image(Image::new(device, ImageKind::D2, [*side, *side, 1], format, bytes)?)
        }
    })
}

fn check(element: Element, ours: &[u8], theirs: &[u8], tolerance: f64) -> Result {
    let numbers = |bytes: &[u8]| -> Vec<f64> {
        match element {
            Element::Exact => bytes.iter().map(|&byte| byte.into()).collect(),
            Element::Float => bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect(),
            Element::Double => bytes.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect(),
        }
    };
    let (ours, theirs) = (numbers(ours), numbers(theirs));
    let largest = theirs.iter().fold(0.0, |largest, value| value.abs().max(largest));
    if largest == 0.0 {
        return Err("the kernel wrote nothing".into());
    }
    let allowed = if matches!(element, Element::Exact) { 0.0 } else { tolerance * largest };
    let agree = |index: &usize| (ours[*index] - theirs[*index]).abs() <= allowed;
    match (0..ours.len()).find(|index| !agree(index)) {
        Some(index) => {
            Err(format!("result {index} is {} but the other module's is {}", ours[index], theirs[index]).into())
        }
        None => Ok(()),
    }
}
