// Compiles the source at every key, and shows the result. All of the user's text is set as text, never as HTML.
import { compile, describe, disassemble, init, reflect, toWgsl } from "./tephrite/index.js";
import { WORKGROUP_SIZE, draw } from "./draw.js";
import { examples } from "./examples.js";

/** A half-typed loop may never end, so nothing is run until the typing pauses. */
const PAUSE_MILLISECONDS = 500;

const element = (id) => document.getElementById(id);
const leavesSizeOpen = (module) => reflect(module).kernels.every((kernel) => !kernel.required_workgroup_size);
const views = {
  spirv: (module) => disassemble(module, { header: false }),
  interface: describe,
  wgsl: (module) => toWgsl(module, { workgroupSize: reflect(module).kernels.length && leavesSizeOpen(module) ? WORKGROUP_SIZE : undefined }),
};

let module;
let pause;
let drawing = Promise.resolve();

function showView() {
  try {
    element("view").textContent = module ? views[document.querySelector("[name=view]:checked").value](module) : "";
  } catch (error) {
    element("view").textContent = error.message;
  }
}

async function showPicture() {
  const [canvas, drawn] = [element("picture"), module];
  try {
    canvas.getContext("2d").putImageData(await draw(drawn, canvas), 0, 0);
    canvas.classList.toggle("stale", drawn !== module);
    element("picture-note").textContent = "Drawn through WebGPU";
  } catch (error) {
    element("picture-note").textContent = error.message;
  }
}

function update() {
  clearTimeout(pause);
  element("picture").classList.add("stale");
  element("picture-note").textContent = "";
  try {
    const start = performance.now();
    const output = compile(element("source").value, { name: element("name").value, flags: element("flags").value });
    element("status").textContent = `${output.module.length} words in ${(performance.now() - start).toFixed(1)} ms`;
    element("diagnostics").textContent = output.warnings.map((warning) => warning.rendered).join("\n\n");
    element("view").classList.remove("stale");
    module = output.module;
    showView();
    pause = setTimeout(() => (drawing = drawing.then(showPicture)), PAUSE_MILLISECONDS);
  } catch (error) {
    element("status").textContent = "Not compiled";
    element("diagnostics").textContent = error.message;
    element("view").classList.add("stale");
  }
}

function loadExample() {
  element("name").value = element("example").value;
  element("source").value = examples[element("example").value];
  update();
}

await init();
element("example").append(...Object.keys(examples).map((name) => new Option(name)));
element("example").addEventListener("change", loadExample);
element("views").addEventListener("change", showView);
for (const id of ["source", "name", "flags"]) element(id).addEventListener("input", update);
loadExample();
