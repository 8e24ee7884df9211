//! The kernels that are timed, with their arguments. One argument of each is its result.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use tephrite_run::Range;

pub enum Data {
    /// A zeroed buffer of so many bytes.
    Result(Element, usize),
    Buffer(Vec<u8>),
    Value(Vec<u8>),
    Local(usize),
    /// A square of RGBA bytes with this side.
    Image(u32, Vec<u8>),
}

/// How results are compared.
#[derive(Clone, Copy)]
pub enum Element {
    Exact,
    Float,
    Double,
}

pub struct Case {
    pub name: &'static str,
    pub path: PathBuf,
    pub kernel: &'static str,
    pub define: Option<String>,
    pub range: Range,
    pub arguments: Vec<Data>,
}

fn own(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels").join(file).with_extension("cl")
}

fn words(values: impl IntoIterator<Item = u32>) -> Data {
    Data::Buffer(values.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn int(value: u32) -> Data {
    Data::Value(value.to_le_bytes().into())
}

fn float(value: f32) -> Data {
    int(value.to_bits())
}

fn result(element: Element, words: u32) -> Data {
    Data::Result(element, 4 * words as usize)
}

struct Random(Rng);

impl Random {
    fn floats(&mut self, count: u32, low: f32, high: f32) -> Data {
        words((0..count).map(|_| (low + (high - low) * self.0.f32()).to_bits()))
    }

    fn bytes(&mut self, count: u32) -> Vec<u8> {
        (0..count).map(|_| self.0.u8(..)).collect()
    }

    fn words(&mut self, count: u32) -> Data {
        Data::Buffer(self.bytes(4 * count))
    }
}

/// Single math functions, on arguments of everyday size.
pub fn functions() -> Vec<Case> {
    let calls = [
        ("sin", "sin(x)", -100.0, 100.0),
        ("cos", "cos(x)", -100.0, 100.0),
        ("tan", "tan(x)", -1.5, 1.5),
        ("exp", "exp(x)", -10.0, 10.0),
        ("log", "log(x)", 0.01, 100.0),
        ("pow", "pow(x,y)", 0.01, 10.0),
        ("tanh", "tanh(x)", -5.0, 5.0),
        ("erf", "erf(x)", -4.0, 4.0),
        ("atan2", "atan2(x,y)", -10.0, 10.0),
        ("fma", "fma(x,y,x)", -10.0, 10.0),
    ];
    let (mut random, items) = (Random(Rng::with_seed(1)), 1 << 14);
    let case = |(name, call, low, high)| Case {
        name,
        path: own("function"),
        kernel: "function",
        define: Some(format!("-DCALL={call}")),
        range: Range::new(&[items]).with_local(&[64]),
        arguments: vec![
            result(Element::Float, items),
            random.floats(items, low, high),
            random.floats(items, -4.0, 4.0),
            int(32),
        ],
    };
    calls.map(case).into()
}

/// Whole kernels, sized to take some milliseconds on a CPU.
pub fn suite() -> Vec<Case> {
    use Element::{Double, Exact, Float};
    let mut random = Random(Rng::with_seed(1));
    let mut cases = Vec::new();
    let mut add = |file, name, range, arguments| {
        cases.push(Case { name, path: own(file), kernel: name, define: None, range, arguments })
    };
    let line = |items| Range::new(&[items]).with_local(&[128]);
    let square = |side| Range::new(&[side, side]).with_local(&[16, 16]);
    let (many, some) = (1 << 18, 1 << 15);

    let file = "linear_algebra";
    add(file, "axpy", line(many), vec![result(Float, 4 * many), random.floats(4 * many, -1.0, 1.0), float(0.5)]);
    let [a, b] = [(); 2].map(|()| random.floats(128 * 128, -1.0, 1.0));
    add(file, "gemm", square(128), vec![result(Float, 128 * 128), a, b, int(128)]);
    let [matrix, vector] = [1024 * 1024, 1024].map(|count| random.floats(count, -1.0, 1.0));
    add(file, "gemv", line(1024), vec![result(Float, 1024), matrix, vector, int(1024)]);
    let starts = words((0..=some).map(|row| 16 * row - row * row % 13));
    let columns = words((0..16 * some).map(|_| random.0.u32(..some)));
    let [values, vector] = [16 * some, some].map(|count| random.floats(count, -1.0, 1.0));
    add(file, "spmv", line(some), vec![result(Float, some), starts, columns, values, vector]);
    add(file, "transpose", square(512), vec![result(Exact, many), random.floats(many, -1.0, 1.0), int(512)]);

    let file = "cooperation";
    let values = random.floats(4 * many, 0.0, 1.0);
    add(file, "reduce", line(some), vec![result(Float, some / 128), values, int(4 * many), Data::Local(512)]);
    add(file, "scan", line(2 * some), vec![result(Exact, 2 * some), random.words(2 * some)]);
    add(file, "bitonic", line(8192), vec![result(Exact, 16384), random.words(16384)]);
    add(file, "histogram", line(4096), vec![result(Exact, 256), random.words(many / 4), int(many)]);

    let file = "images";
    add(file, "blur", square(128), vec![result(Float, 1 << 16), Data::Image(128, random.bytes(1 << 16))]);
    let image = Data::Image(128, random.bytes(1 << 16));
    add(file, "bilateral", square(128), vec![result(Float, 1 << 16), image, int(2), float(0.5)]);
    add(file, "sobel", square(512), vec![result(Exact, many / 4), random.words(many / 4), int(512), int(512)]);

    let file = "integers";
    add(file, "chacha", line(some), vec![result(Exact, 16 * some), random.words(16)]);
    add(file, "fnv", line(some), vec![result(Exact, 2 * some), random.words(8 * some), int(32)]);
    let (blocks, vector) = (random.words(1024 * 32 * 18 / 4), random.floats(1024, -1.0, 1.0));
    add(file, "quantized_gemv", line(1024), vec![result(Float, 1024), blocks, vector, int(32)]);
    // The keys are 1 to 2^16 - 1, so a node's key follows from its level and its place in it.
    let keys = words((1..1_u32 << 16).map(|node| (2 * (node - (1 << node.ilog2())) + 1) << (15 - node.ilog2())));
    add(file, "tree_walk", line(2048), vec![result(Exact, 2048), keys, int(65535), random.words(2048), int(20)]);

    let file = "science";
    let options = random.floats(4 * many, 0.2, 2.0);
    add(file, "black_scholes", line(many), vec![result(Float, 2 * many), options, float(0.03)]);
    add(file, "activations", line(2 * some), vec![result(Float, 8 * some), random.floats(8 * some, -6.0, 6.0)]);
    add(file, "srgb", line(2 * some), vec![result(Float, 8 * some), random.floats(8 * some, 0.0, 1.0), float(0.45)]);
    add(file, "fourier", line(512), vec![result(Float, 1024), random.floats(1024, -1.0, 1.0), int(512)]);
    add(file, "n_body", line(1024), vec![result(Float, 4096), random.floats(4096, 0.0, 1.0), int(1024)]);
    let grid = Data::Buffer((0..many).flat_map(|_| random.0.f64().to_le_bytes()).collect());
    let diagonal = Data::Value(4.1_f64.to_le_bytes().into());
    add(file, "jacobi", square(512), vec![result(Double, 2 * many), grid, int(512), diagonal]);
    cases
}

/// Kernels of other projects. `folder` holds ggml's OpenCL back end, gputools, and silx's OpenCL resources.
pub fn corpus(folder: &Path) -> Vec<Case> {
    let mut random = Random(Rng::with_seed(1));
    let mut cases = Vec::new();
    let mut add = |name, file, kernel, range, arguments| {
        cases.push(Case { name, path: folder.join(file), kernel, define: None, range, arguments });
    };
    let (side, pixels) = (256, 1 << 16);
    let square = || Range::new(&[side, side]).with_local(&[16, 16]);
    let output = |lanes| result(Element::Float, lanes * pixels);

    for (name, file, kernel) in [
        ("ggml/gelu", "ggml/kernels/gelu.cl", "kernel_gelu_4"),
        ("ggml/softplus", "ggml/kernels/softplus.cl", "kernel_softplus_f32_4"),
    ] {
        let no_offset = || Data::Value(vec![0; 8]);
        let arguments = vec![random.floats(4 * pixels, -6.0, 6.0), no_offset(), output(4), no_offset()];
        add(name, file, kernel, Range::new(&[pixels]).with_local(&[64]), arguments);
    }

    let (image, filter) = (Data::Image(side, random.bytes(4 * pixels)), random.floats(25, 0.0, 1.0));
    let arguments = vec![image, filter, output(1), int(side), int(side), int(5), int(5)];
    add("gputools/convolve2", "gputools/convolve/kernels/convolve2.cl", "convolve2d", square(), arguments);
    let image = Data::Image(side, random.bytes(4 * pixels));
    let arguments = vec![image, output(1), int(side), int(side), int(2), float(2.0), float(0.5)];
    add("gputools/bilateral2", "gputools/denoise/kernels/bilateral2.cl", "bilat2_float", square(), arguments);
    let arguments = [output(1)].into_iter().chain([1.0, 1.0, 20.0, 20.0, 0.3, 0.7].map(float)).collect();
    add("gputools/perlin", "gputools/noise/kernels/perlin.cl", "perlin2d", square(), arguments);

    let [image, filter] = [pixels, 15].map(|count| random.floats(count, 0.0, 1.0));
    let arguments = vec![image, output(1), filter, int(15), int(side), int(side)];
    add("silx/convolution", "silx/sift/convolution.cl", "horizontal_convolution", square(), arguments);
    cases
}
