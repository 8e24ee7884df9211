// Checked by tsc, then run against the installed tarball.
import { CompileError, assemble, compile, describe, disassemble, init, reflect, toWgsl } from "tephrite";

function check(what: string, holds: boolean): void {
  if (!holds) throw new Error(`failed: ${what}`);
}

function thrownBy(work: () => unknown): unknown {
  try {
    work();
  } catch (error) {
    return error;
  }
}

await init();
const kernel = "kernel void scale(global float *v, float by) { v[get_global_id(0)] *= by; }";
const { module, warnings } = compile('#include "k.h"\n#warning careful', {
  flags: "--target webgpu",
  include: (path) => (path === "k.h" ? kernel : undefined),
});
check("warnings", warnings.length === 1 && warnings[0].location?.line === 2);
check("reflect", reflect(module).kernels[0].arguments[1].name === "by");
check("describe", describe(new Uint8Array(module.buffer)).includes("storage buffer"));
check("toWgsl", toWgsl(module, { workgroupSize: [64] }).includes("@workgroup_size(64, 1, 1)"));
const again = assemble(disassemble(module, { friendlyNames: false }), { preserveNumericIds: true });
check("round trip", again.slice(5).join() === module.slice(5).join());
check("GLSL", reflect(compile("#version 460\nvoid main() {}", { name: "a.frag" }).module).entry_points[0].stage === "Fragment");

const error = thrownBy(() => compile("kernel void k() { x = 1; }", { name: "k.cl" }));
check("errors", error instanceof CompileError && error.diagnostics[0].location?.column === 19 && error.message.includes("k.cl:1:19"));
check("bad flags", thrownBy(() => compile(kernel, { flags: "--nonsense" })) instanceof CompileError);
const include = (): string => {
  throw new RangeError();
};
check("a callback's exception", thrownBy(() => compile('#include "k.h"', { include })) instanceof RangeError);
const deep = thrownBy(() => compile(`int f() { return ${"(".repeat(200_000)}; }`));
check("deep nesting", deep instanceof CompileError && compile(kernel).module.length > 5);
