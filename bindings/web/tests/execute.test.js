// Runs some of the execution tests of the checkout $ROOT through the browser's WebGPU, and the manual's example.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { page } from "./browser.js";

/** Their arguments are all lists of 32-bit integers. */
const TESTS = [
  "control/exits.cl",
  "faults/barrier-loop-swaps-local-arrays.cl",
  "faults/flag-set-in-inner-loop.cl",
  "faults/hand-written-integer-idioms.cl",
  "faults/private-words-written-as-bytes.cl",
];

const read = (path) => readFileSync(`${process.env.ROOT}/${path}`, "utf8");
const pairs = (text) => Object.fromEntries([...text.matchAll(/(\w+)=(\S+)/g)].map((match) => match.slice(1)));
const numbers = (list) => list.split(",").map((number) => Number(number) >>> 0);

/** Runs in the page. Gives the contents of each buffer after the launch. */
async function launch({ source, values, global, local }) {
  const { compile, init, reflect, toWgsl } = await import("./tephrite/index.js");
  await init();
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  device.pushErrorScope("validation");
  const { module } = compile(source, { flags: "--target webgpu" });
  const shader = device.createShaderModule({ code: toWgsl(module, { workgroupSize: [local] }) });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module: shader } });

  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const [buffers, copies] = [new Map(), []];
  for (const { name, type, binding, offset = 0, kind } of reflect(module).kernels[0].arguments) {
    const lanes = Number(type.match(/\d+/) ?? 1);
    const words = new Uint32Array(values[name].zeros ? values[name].zeros * lanes : values[name]);
    const [size, usage] = kind === "value" ? [256, UNIFORM] : [words.byteLength, STORAGE | COPY_SRC];
    if (!buffers.has(binding)) buffers.set(binding, device.createBuffer({ size, usage: usage | COPY_DST }));
    device.queue.writeBuffer(buffers.get(binding), offset, words);
    if (kind !== "value") copies.push([name, buffers.get(binding), device.createBuffer({ size, usage: MAP_READ | COPY_DST })]);
  }
  const entries = [...buffers].map(([binding, buffer]) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(global / local);
  pass.end();
  for (const [, from, to] of copies) encoder.copyBufferToBuffer(from, 0, to, 0, from.size);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await Promise.all(copies.map(([, , copy]) => copy.mapAsync(GPUMapMode.READ)));
  return Object.fromEntries(copies.map(([name, , copy]) => [name, [...new Uint32Array(copy.getMappedRange())]]));
}

for (const path of TESTS) {
  test(path, async () => {
    const source = read(`tests/${path}`);
    const directives = source.replace(/,(\n\/\/)? +/g, ",");
    const launches = [...directives.matchAll(/^\/\/ run: (.*)\n\/\/ expect: (.*)/gm)];
    assert.ok(launches.length > 0);
    for (const [, words, expected] of launches) {
      const parse = (text) => (text.startsWith("zeros:") ? { zeros: Number(text.slice(6)) } : numbers(text));
      const values = Object.fromEntries(Object.entries(pairs(words)).map(([name, text]) => [name, parse(text)]));
      const [first] = Object.values(values);
      const global = Number(words.match(/--global (\d+)/)?.[1] ?? first.zeros ?? first.length);
      const local = Number(words.match(/--local (\d+)/)?.[1] ?? 1);
      const results = await page.evaluate(launch, { source, values, global, local });
      for (const [name, list] of Object.entries(pairs(expected))) assert.deepEqual(results[name], numbers(list));
    }
  });
}

test("the manual's example runs", async () => {
  const [, example] = read("docs/web.md").match(/```js\n(.*?)```/s);
  const script = `${example}\nexport default [kernels[0].name, (await shader.getCompilationInfo()).messages.length];`;
  const run = async (script) => {
    const text = script.replace('"tephrite"', JSON.stringify(new URL("tephrite/index.js", location).href));
    return (await import(URL.createObjectURL(new Blob([text], { type: "text/javascript" })))).default;
  };
  assert.deepEqual(await page.evaluate(run, script), ["halve", 0]);
});
