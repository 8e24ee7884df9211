// The interface that index.d.ts describes, over the exports of the WebAssembly module.
import load, * as wasm from "./tephrite.js";

export async function init(source = new URL("tephrite_bg.wasm", import.meta.url)) {
  await load({ module_or_path: source });
}

export class CompileError extends Error {
  name = "CompileError";

  constructor(diagnostics) {
    super(diagnostics.map((diagnostic) => diagnostic.rendered).join("\n\n"));
    this.diagnostics = diagnostics;
  }
}

function call(exported, ...values) {
  try {
    return exported(...values);
  } catch (thrown) {
    throw typeof thrown === "string" ? new CompileError(JSON.parse(thrown)) : thrown;
  }
}

function bytesOf(module) {
  return new Uint8Array(module.buffer, module.byteOffset, module.byteLength);
}

export function compile(source, { name = "source.cl", flags = "", include = () => undefined } = {}) {
  // An exception that passed through WebAssembly would leave its memory half changed.
  const thrown = [];
  const read = (path) => {
    try {
      return include(path)?.toString();
    } catch (error) {
      thrown.push(error);
    }
  };
  try {
    const [module, warnings] = call(wasm.compile, name, source, flags, { read });
    if (thrown.length === 0) return { module, warnings: JSON.parse(warnings) };
  } catch (error) {
    thrown.push(error);
  }
  throw thrown[0];
}

export function assemble(text, { targetEnv, preserveNumericIds = false } = {}) {
  return call(wasm.assemble, text, targetEnv, preserveNumericIds);
}

export function disassemble(module, options = {}) {
  const { header = true, indent = true, friendlyNames = true, nestedIndent, reorderBlocks, offsets, comments } = options;
  const switches = [!header, !indent, !friendlyNames, nestedIndent, reorderBlocks, offsets, comments];
  return call(wasm.disassemble, bytesOf(module), switches.reduce((bits, isOn, bit) => bits | (!!isOn << bit), 0));
}

export function reflect(module) {
  return JSON.parse(call(wasm.reflect, bytesOf(module), true));
}

export function describe(module) {
  return call(wasm.reflect, bytesOf(module), false);
}

export function toWgsl(module, { entryPoint, workgroupSize, constants = {}, imageFormat } = {}) {
  const [names, values] = [Object.keys(constants), Object.values(constants).map(String)];
  return call(wasm.to_wgsl, bytesOf(module), entryPoint, workgroupSize, names, values, imageFormat);
}
