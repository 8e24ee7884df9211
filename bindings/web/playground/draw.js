// Runs a compiled example through WebGPU, and gives its pixels.
import { compile, reflect, toWgsl } from "./tephrite/index.js";

export const WORKGROUP_SIZE = [8, 8];

const COVER = `#version 460
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
    gl_Position = vec4(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1);
}`;

let opening;

async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser has no WebGPU, so nothing is drawn.");
  const device = await adapter.requestDevice();
  device.lost.then(() => (opening = undefined));
  return device;
}

async function shader(device, code) {
  const module = device.createShaderModule({ code });
  const error = (await module.getCompilationInfo()).messages.find((message) => message.type === "error");
  if (error) throw new Error(`The browser refuses line ${error.lineNum} of the WGSL: ${error.message}`);
  return module;
}

async function dispatch(device, encoder, module, { width, height }, result) {
  const { kernels, entry_points: entryPoints, variables } = reflect(module);
  const [kernel] = kernels;
  const code = toWgsl(module, { entryPoint: kernel.name, workgroupSize: kernel.required_workgroup_size ?? WORKGROUP_SIZE });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module: await shader(device, code) } });
  const pixels = device.createBuffer({ size: result.size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
  const values = device.createBuffer({ size: 4096, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  for (const { kind, name, type, offset } of kernel.arguments) {
    const value = new Map(Object.entries({ width, height })).get(name);
    if (kind === "value" && value) {
      device.queue.writeBuffer(values, offset, (type === "float" ? Float32Array : Int32Array).of(value));
    }
  }
  const used = entryPoints.find(({ name }) => name === kernel.name).variables.map((index) => variables[index]);
  const entries = used
    .filter(({ descriptor }) => descriptor)
    .map(({ binding, descriptor }) => ({ binding, resource: { buffer: descriptor === "storage_buffer" ? pixels : values } }));
  const [x, y] = kernel.required_workgroup_size ?? WORKGROUP_SIZE;
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.ceil(width / x), Math.ceil(height / y));
  pass.end();
  encoder.copyBufferToBuffer(pixels, 0, result, 0, result.size);
}

async function render(device, encoder, module, { width, height }, result) {
  const format = "rgba8unorm";
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: { module: await shader(device, toWgsl(compile(COVER, { name: "cover.vert" }).module)) },
    fragment: { module: await shader(device, toWgsl(module)), targets: [{ format }] },
  });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [width, height], format, usage });
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }] });
  pass.setPipeline(pipeline);
  pass.draw(3);
  pass.end();
  encoder.copyTextureToBuffer({ texture }, { buffer: result, bytesPerRow: 4 * width }, [width, height]);
}

/** The picture that a module's first kernel, or its fragment shader, makes. The width is a multiple of 64. */
export async function draw(module, { width, height }) {
  const { kernels, entry_points: entryPoints } = reflect(module);
  const run = kernels.length > 0 ? dispatch : entryPoints[0]?.stage === "Fragment" ? render : undefined;
  if (!run) throw new Error("Only kernels and fragment shaders are drawn.");
  const device = await (opening ??= openDevice());
  const result = device.createBuffer({ size: 4 * width * height, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  let refusal;
  device.pushErrorScope("validation");
  try {
    const encoder = device.createCommandEncoder();
    await run(device, encoder, module, { width, height }, result);
    device.queue.submit([encoder.finish()]);
  } finally {
    refusal = await device.popErrorScope();
  }
  if (refusal) throw new Error(refusal.message.split("\n")[0]);
  await result.mapAsync(GPUMapMode.READ);
  const picture = new ImageData(new Uint8ClampedArray(result.getMappedRange().slice()), width, height);
  result.destroy();
  return picture;
}
