//! The runner's Rust interface, on both drivers. SwiftShader's buffers go through staging, as a discrete GPU's do.

use tephrite_run::{
    Argument, Buffer, ChannelOrder, ChannelType, Device, Image, ImageFormat, ImageKind, Program, Range,
};
use tephrite_testing::{Build, Driver, Rig};

fn on_each_driver(test: impl Fn(&Device, &dyn Fn(&str) -> Program)) {
    let rig = Rig::new();
    for driver in Driver::ALL {
        let options = rig.options(Build { driver, optimize: true });
        let checked = rig.watch(driver, |device| {
            test(device, &|source| {
                Program::new(device, &tephrite::compile("k.cl", source, &options).unwrap().code).unwrap()
            });
            Ok(())
        });
        checked.unwrap();
    }
}

fn bytes(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

const ADD: &str = "kernel void add(global int *v, int by) { v[get_global_id(0)] += by; }";

#[test]
fn buffers_are_read_and_written_in_part() {
    on_each_driver(|device, _| {
        let buffer = Buffer::zeroed(device, 7).unwrap();
        buffer.write(3, &[1, 2, 3]).unwrap();
        assert_eq!(buffer.read().unwrap(), [0, 0, 0, 1, 2, 3, 0]);
        let mut part = [9; 2];
        buffer.read_into(5, &mut part).unwrap();
        assert_eq!(part, [3, 0]);
        assert!(buffer.write(5, &[0; 3]).is_err() && buffer.read_into(usize::MAX, &mut part).is_err());
        assert_eq!(Buffer::new(device, &[]).unwrap().read().unwrap(), []);
        assert!(Buffer::zeroed(device, usize::MAX).is_err());
    });
}

#[test]
fn buffers_and_pipelines_last_between_launches_from_many_threads() {
    on_each_driver(|device, compile| {
        let (program, buffer) = (compile(ADD), Buffer::new(device, &bytes(&[1, 2])).unwrap());
        let arguments = [Argument::Buffer(buffer.clone()), Argument::Value(bytes(&[10]))];
        let launch = || program.launch("add", &arguments, &Range::new(&[2])).unwrap();
        let (first, second) = (launch(), launch());
        assert!(!first.setup.is_zero() && second.setup.is_zero() && !second.time.is_zero());
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(launch))));
        program.launch("add", &arguments, &Range::new(&[0])).unwrap();
        assert_eq!(buffer.read().unwrap(), bytes(&[101, 102]));
    });
}

#[test]
fn arguments_that_do_not_fit_are_refused() {
    let other = Buffer::zeroed(&Device::pick(None).unwrap(), 4).unwrap();
    on_each_driver(|device, compile| {
        let (program, buffer) = (compile(ADD), Argument::Buffer(Buffer::zeroed(device, 4).unwrap()));
        let refusal = |arguments: &[_]| program.launch("add", arguments, &Range::new(&[1])).unwrap_err().to_string();
        let one = Argument::Value(bytes(&[1]));
        assert!(refusal(std::slice::from_ref(&buffer)).contains("takes 2 arguments"));
        assert!(refusal(&[one.clone(), one.clone()]).contains("`v`: it needs a buffer"));
        assert!(refusal(&[buffer, Argument::Value(vec![0; 8])]).contains("`by`: it takes 4 bytes"));
        assert!(refusal(&[Argument::Buffer(other.clone()), one]).contains("another device"));
    });
}

#[test]
fn each_channel_order_is_read_as_opencl_defines_it() {
    use ChannelOrder::*;
    let source = "kernel void read(read_only image2d_t image, global int4 *out) {
        *out = convert_int4_rte(255 * read_imagef(image, (int2)(0, 0)));
    }";
    on_each_driver(|device, compile| {
        let (program, out) = (compile(source), Buffer::zeroed(device, 16).unwrap());
        let read = |order, channel, pixel: &[u8]| {
            let image = Image::new(device, ImageKind::D2, [1, 1, 1], ImageFormat { order, channel }, pixel).unwrap();
            assert_eq!(image.read().unwrap(), pixel);
            program
                .launch("read", &[Argument::Image(image), Argument::Buffer(out.clone())], &Range::new(&[1]))
                .unwrap();
            out.read().unwrap()
        };
        for (order, rgba) in [
            (R, [1, 0, 0, 255]),
            (A, [0, 0, 0, 1]),
            (Rg, [1, 2, 0, 255]),
            (Ra, [1, 0, 0, 2]),
            (Rgba, [1, 2, 3, 4]),
            (Bgra, [3, 2, 1, 4]),
            (Argb, [2, 3, 4, 1]),
            (Abgr, [4, 3, 2, 1]),
            (Intensity, [1, 1, 1, 1]),
            (Luminance, [1, 1, 1, 255]),
        ] {
            assert_eq!(read(order, ChannelType::Unorm8, &[1, 2, 3, 4][..order.channels()]), bytes(&rgba), "{order:?}");
        }
        assert_eq!(read(Srgba, ChannelType::Unorm8, &[188, 0, 255, 188]), bytes(&[128, 0, 255, 188]));
        // Red is in the highest bits of each packed format.
        let red = bytes(&[255, 0, 0, 255]);
        assert_eq!(read(Rgb, ChannelType::Unorm565, &0xF800u16.to_le_bytes()), red);
        assert_eq!(read(Rgb, ChannelType::Unorm555, &0x7C00u16.to_le_bytes()), red);
        assert_eq!(read(Rgb, ChannelType::Unorm101010, &0x3FF0_0000u32.to_le_bytes()), red);
    });
}

#[test]
fn the_validation_layer_is_heard() {
    let rig = Rig::new();
    let source = "kernel void k(global double *v) { *v += 1; }";
    let mut words = tephrite::compile("k.cl", source, &Default::default()).unwrap().code;
    let declaration = [2 << 16 | u32::from(tephrite::spirv::op::Capability), tephrite::spirv::capability::Float64];
    let start = words.windows(2).position(|pair| pair == declaration).unwrap();
    words.drain(start..start + 2);
    let loaded = rig.watch(Driver::SwiftShader, |device| Ok(Program::new(device, &words).is_ok()));
    assert!(loaded.unwrap_err().contains("Float64"));
}
