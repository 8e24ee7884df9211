/** Loads the WebAssembly. Await it once, before any other call. */
export function init(wasm?: URL | string | Response | BufferSource | WebAssembly.Module): Promise<void>;

export interface Location {
  file: string;
  /** From 1. */
  line: number;
  /** From 1, in characters. */
  column: number;
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** A warning's name, for `-W` flags. */
  warning: string | null;
  message: string;
  location: Location | null;
  label: string | null;
  notes: { message: string; location: Location | null }[];
  help: string | null;
  /** All of it as the command prints it, with the source line. */
  rendered: string;
}

/** What every function throws when its input or an option is wrong. */
export class CompileError extends Error {
  diagnostics: Diagnostic[];
}

/** SPIR-V, as words or as the bytes of a file. */
export type Module = Uint32Array | Uint8Array;

export interface CompileOptions {
  /** Stands for the source in messages. Its extension tells the language. */
  name?: string;
  /** Flags of `tephrite compile`. */
  flags?: string;
  /** Gives the text of the included file at a path, if there is one. */
  include?: (path: string) => string | undefined;
}

export function compile(source: string, options?: CompileOptions): { module: Uint32Array; warnings: Diagnostic[] };

export function assemble(text: string, options?: { targetEnv?: string; preserveNumericIds?: boolean }): Uint32Array;

export interface DisassembleOptions {
  header?: boolean;
  indent?: boolean;
  friendlyNames?: boolean;
  nestedIndent?: boolean;
  reorderBlocks?: boolean;
  offsets?: boolean;
  comments?: boolean;
}

export function disassemble(module: Module, options?: DisassembleOptions): string;

/** Where the host puts something. */
export interface Placement {
  descriptor?: string;
  set?: number;
  binding?: number;
  push_constant?: true;
  offset?: number;
  size?: number;
}

export interface Declaration extends Placement {
  name: string;
  type: string;
  /** An index into `structs`. */
  struct?: number;
  array_stride?: number;
  location?: number;
  built_in?: string;
  decorations?: Record<string, number | true>;
}

export interface Argument extends Placement {
  ordinal: number;
  name: string;
  type?: string;
  kind: "descriptor" | "value" | "pointer" | "workgroup";
  spec_id?: number;
  element_size?: number;
}

/** As `tephrite reflect --json` gives it. */
export interface Reflection {
  version: string;
  capabilities: string[];
  extensions: string[];
  entry_points: {
    name: string;
    stage: string;
    modes: { mode: string; operands: number[] }[];
    workgroup_size?: { default?: number; spec_id?: number }[];
    push_constant_size: number;
    /** Indexes into `variables`. */
    variables: number[];
  }[];
  variables: (Declaration & { storage_class: string; count?: number })[];
  structs: { name: string; size: number; members: Declaration[] }[];
  spec_constants: { id: number; name: string; type: string; size: number; default: string }[];
  kernels: { name: string; required_workgroup_size?: number[]; arguments: Argument[] }[];
  resources: (Placement & { resource: string; [detail: string]: unknown })[];
}

export function reflect(module: Module): Reflection;

/** A module's interface as tables for people. */
export function describe(module: Module): string;

export interface WgslOptions {
  entryPoint?: string;
  /** For kernels that require none. */
  workgroupSize?: number[];
  /** New defaults for specialization constants, by name or number. */
  constants?: Record<string, number | boolean>;
  /** For storage images that declare none, such as "Rgba8". */
  imageFormat?: string;
}

/** Translates a valid module. Compile OpenCL C for it with `--target webgpu`. */
export function toWgsl(module: Module, options?: WgslOptions): string;
