// Runs a wasm32-wasip1 test program for cargo: node wasi.mjs PROGRAM.wasm [ARGUMENT...]
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
// The program reads the goldens under this folder.
const root = process.env.INSTA_WORKSPACE_ROOT;
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens: { [root]: root } });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
