// What a browser is tested against, all on loopback: the page's web server, `lockjoint serve`, a native bot, and a UDP proxy.

import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const ROOT = resolve(import.meta.dirname, "../../..");
const LOCKJOINT = process.env.LOCKJOINT ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/lockjoint");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };
export const SCENE = join(ROOT, "replay-tool/assets/playground.json");

/** Gives what `read` gives, once `isWanted` holds of it. Only a fault should use up its patience. */
export async function until(read, isWanted = Boolean) {
  for (const deadline = Date.now() + 90_000; ; await sleep(50)) {
    const value = await read();
    if (isWanted(value)) return value;
    if (Date.now() > deadline) throw new Error(`waited in vain for ${isWanted}, with ${JSON.stringify(value)}`);
  }
}

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "lockjoint-web-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Serves the built page, with each file passed through `change`. */
export async function servePage(t, change = (_, bytes) => bytes) {
  const folder = resolve(import.meta.dirname, "../dist");
  const files = new Map(readdirSync(folder).map((name) => [name, change(name, readFileSync(join(folder, name)))]));
  const server = createServer(({ url }, response) => {
    const name = url.slice(1) || "index.html";
    response.writeHead(files.get(name) ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "text/plain" });
    response.end(files.get(name));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Runs the command until the test ends, and gives the first line that it prints. */
async function lockjoint(t, args) {
  const child = spawn(LOCKJOINT, [...args, "--json"], { stdio: ["ignore", "pipe", "pipe"] });
  t.after(() => child.kill("SIGKILL"));
  let notes = "";
  child.stderr.on("data", (text) => (notes += text));
  await once(child, "spawn");
  for await (const line of createInterface(child.stdout)) return JSON.parse(line);
  return { failure: notes };
}

export async function startServer(t, ...options) {
  const addresses = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"];
  const started = await lockjoint(t, ["serve", ...addresses, "--key-file", join(scratchFolder(t), "key"), ...options]);
  if (started.failure !== undefined) throw new Error(started.failure);
  async function ask(method, path, body) {
    const headers = { Authorization: `Bearer ${started.token}` };
    const response = await fetch(started.admin + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const players = async ({ room }) => (await ask("GET", "/rooms")).find((each) => each.room === room).players;
  return {
    port: Number(started.listen.split(":")[1]),
    openRoom: (order) => ask("POST", "/rooms", order),
    closeRoom: ({ room }) => ask("DELETE", `/rooms/${room}`),
    players,
    /** Resolves once the bot has a seat. Its `report` comes when the session ends. */
    async addBot(room, options = ["--scene", SCENE]) {
      const before = await players(room);
      const report = lockjoint(t, ["join", room.invite, "--bot", ...options]);
      await until(() => players(room), (count) => count > before);
      return { report };
    },
  };
}

/** Passes UDP on to the port `target`. Each caller's port is a flow, and flows are numbered as they appear. */
export async function startProxy(t) {
  const bind = async () => {
    const socket = createSocket("udp4");
    t.after(() => socket.close());
    await once(socket.bind(0, "127.0.0.1"), "listening");
    return socket;
  };
  const [front, flows] = [await bind(), new Map()];
  const proxy = { address: `127.0.0.1:${front.address().port}`, target: 0, flows, passes: () => true };
  async function openFlow(port, number) {
    const back = await bind();
    back.on("message", (bytes) => proxy.passes(number) && front.send(bytes, port, "127.0.0.1"));
    return (bytes) => proxy.passes(number) && back.send(bytes, proxy.target, "127.0.0.1");
  }
  front.on("message", async (bytes, { port }) => {
    if (!flows.has(port)) flows.set(port, openFlow(port, flows.size));
    (await flows.get(port))(bytes);
  });
  t.after(() => (proxy.passes = () => false));
  return proxy;
}

export async function startProxiedServer(t, ...options) {
  const proxy = await startProxy(t);
  const server = await startServer(t, "--advertise", proxy.address, ...options);
  proxy.target = server.port;
  return { proxy, server };
}
