// Runs a wasm32-wasip1 program that may read one folder: node wasi.mjs FOLDER PROGRAM.wasm [ARGUMENT...]
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [root, ...args] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens: { [root]: root } });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
