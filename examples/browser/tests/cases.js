// What every browser must do.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { assertSameEnd, openTab } from "./browsers.js";
import { scratchFolder, servePage, startProxiedServer, startServer, until } from "./servers.js";

export function testBrowser(name, launch) {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser?.close());
  const check = (sentence, body) => test(`${name}: ${sentence}`, { timeout: 240_000 }, body);
  const visit = async (t, invite, prepare) => openTab(t, browser, `${await servePage(t)}/#${invite}`, prepare);

  /** A page that plays beside a bot which was there first. */
  async function play(t, order, { server, options, prepare } = {}) {
    server ??= await startServer(t);
    const room = await server.openRoom({ players: 2, ...order });
    const bot = await server.addBot(room, options);
    const tab = await visit(t, room.browser_invite, prepare);
    await tab.reach("playing");
    return { server, room, bot, tab };
  }

  /** On a bare floor, only the controls move an avatar far. */
  function bareFloor(t) {
    const path = join(scratchFolder(t), "floor.json");
    const floor = { shape: { type: "box", size: [2000, 1, 2000] }, position: [0, -0.5, 0] };
    writeFileSync(path, JSON.stringify({ objects: [floor] }));
    return ["--scene", path];
  }

  async function untilStill(tab) {
    let [place, since] = ["", 0];
    await until(tab.read, ({ figures }) => {
      const [, tick, at] = figures.match(/tick (\d+) · at ([^·]+)/) ?? [];
      if (at !== place) [place, since] = [at, Number(tick)];
      return tick - since > 20;
    });
    return tab.position();
  }

  async function assertJumps(tab, press) {
    const { y } = await untilStill(tab);
    await until(() => press().then(tab.position), (now) => now.y > y + 0.3);
  }

  check("it ends on a native bot's tick and hash", async (t) => {
    const { tab, bot } = await play(t, { ticks: 300 });
    await tab.page.keyboard.down("ArrowLeft");
    await assertSameEnd(tab, bot, 300);
    const colours = await tab.page.$eval("#world", (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Set(new Uint32Array(data.buffer)).size;
    });
    assert.ok(colours > 10, "the world is drawn");
  });

  check("it opens an empty room from a pasted invite, and waits for the other player", async (t) => {
    const server = await startServer(t);
    const room = await server.openRoom({ players: 2, ticks: 120 });
    const tab = await visit(t, "");
    await tab.reach("idle");
    await tab.page.$eval("#invite", (box, text) => (box.value = text), `https://example.com/#${room.browser_invite}`);
    await tab.page.click("#join button");
    await tab.reach("waiting");
    await assertSameEnd(tab, await server.addBot(room, []), 120);
  });

  check("keys move the avatar, losing the focus releases them, and leaving frees the seat", async (t) => {
    const { tab, server, room } = await play(t, {}, { options: bareFloor(t) });
    const [start, { keyboard }] = [await tab.position(), tab.page];
    await keyboard.down("d");
    await until(tab.position, ({ x }) => x > start.x + 3);
    await keyboard.up("d");
    await assertJumps(tab, () => keyboard.press(" "));
    await keyboard.down("ArrowUp");
    await until(tab.position, ({ z }) => z < start.z - 3);
    const other = await browser.newPage();
    await other.bringToFront();
    await untilStill(tab);
    await other.close();
    await tab.page.bringToFront();
    await tab.page.click("#leave");
    await tab.reach("idle");
    await until(() => server.players(room), (count) => count === 1);
  });

  check("touch moves the avatar, and a closed room ends the visit", async (t) => {
    const prepare = (page) => page.setViewport({ width: 390, height: 700 });
    const { tab, server, room } = await play(t, {}, { options: bareFloor(t), prepare });
    const start = await tab.position();
    const finger = await tab.page.touchscreen.touchStart(150, 400);
    await finger.move(90, 460);
    await until(tab.position, ({ x, z }) => x < start.x - 3 && z > start.z + 3);
    await finger.end();
    await assertJumps(tab, () => tab.page.tap("#jump"));
    await server.closeRoom(room);
    await tab.reach("finished");
  });

  check("a tab that is hidden for longer than the timeout keeps its seat", async (t) => {
    const server = await startServer(t);
    const room = await server.openRoom({ players: 2, ticks: 780 });
    const tab = await visit(t, room.browser_invite);
    await tab.reach("waiting");
    const other = await browser.newPage();
    t.after(() => other.close());
    await other.bringToFront();
    await until(() => tab.page.evaluate(() => document.hidden));
    const { figures } = await assertSameEnd(tab, await server.addBot(room), 780);
    assert.doesNotMatch(figures, /reconnection/);
    assert.ok(await tab.page.evaluate(() => document.hidden));
  });

  check("it gets its seat back on a new connection after an outage", async (t) => {
    const { proxy, server } = await startProxiedServer(t);
    const { tab, bot } = await play(t, { ticks: 1500 }, { server });
    // The bot's flow is the first. The page's present one stays cut, and so does its first new one.
    const cut = proxy.flows.size;
    proxy.passes = (flow) => flow === 0 || flow > cut;
    await tab.reach("reconnecting");
    await tab.reach("playing");
    assert.match((await assertSameEnd(tab, bot, 1500)).figures, /^seat 1 .* 1 reconnection/);
  });

  check("an unusable invite is refused with what is wrong with it", async (t) => {
    const { invite, browser_invite: good } = await (await startServer(t)).openRoom({});
    const tab = await visit(t, "");
    await tab.reach("idle");
    for (const [text, reason] of [
      [invite, /invite for a native program/],
      [good.slice(0, -5), /cut short or mistyped/],
      [good.replace("web1", "web2"), /needs a later release/],
      ["<img src=x>", /should begin with/],
    ]) {
      await tab.page.evaluate((text) => (location.hash = text), text);
      assert.equal((await until(tab.read, ({ detail }) => reason.test(detail))).state, "refused");
    }
  });

  check("a full room and a closed room are refused", async (t) => {
    const server = await startServer(t);
    const [full, closed] = [await server.openRoom({ seats: 1 }), await server.openRoom({})];
    await server.addBot(full, bareFloor(t));
    await server.closeRoom(closed);
    const tab = await visit(t, full.browser_invite);
    assert.match((await tab.reach("refused")).detail, /session is full/);
    await tab.page.evaluate((text) => (location.hash = text), closed.browser_invite);
    assert.equal((await until(tab.read, ({ detail }) => /room may have closed/.test(detail))).state, "refused");
  });

  check("only a listed origin is let in", async (t) => {
    const listed = await servePage(t);
    const room = await (await startServer(t, "--origin", listed)).openRoom({ players: 2 });
    assert.match((await (await visit(t, room.browser_invite)).reach("refused")).detail, /pages from this site/);
    await (await openTab(t, browser, `${listed}/#${room.browser_invite}`)).reach("waiting");
  });

  check("a build of another game is refused", async (t) => {
    const server = await startServer(t);
    const room = await server.openRoom({ players: 2 });
    await server.addBot(room);
    // The game's id is text in the module, and this keeps its length.
    const rename = (bytes) => Buffer.from(bytes.toString("latin1").replaceAll("-playground", "-othergames"), "latin1");
    const origin = await servePage(t, (file, bytes) => (file.endsWith(".wasm") ? rename(bytes) : bytes));
    const tab = await openTab(t, browser, `${origin}/#${room.browser_invite}`);
    assert.match((await tab.reach("refused")).detail, /runs another game/);
  });

  check("a browser without WebTransport is told so", async (t) => {
    const room = await (await startServer(t)).openRoom({});
    const tab = await visit(t, room.browser_invite, (page) => page.evaluateOnNewDocument(() => delete window.WebTransport));
    assert.match((await tab.reach("refused")).detail, /WebTransport is not available/);
  });

  check("datagrams that have createWritable and no writable, as in Safari, carry the inputs", async (t) => {
    const likeSafari = () => {
      const { prototype } = WebTransportDatagramDuplexStream;
      prototype.createWritable ??= Object.getOwnPropertyDescriptor(prototype, "writable").get;
      delete prototype.writable;
    };
    const prepare = (page) => page.evaluateOnNewDocument(likeSafari);
    const { tab } = await play(t, {}, { options: bareFloor(t), prepare });
    const start = await tab.position();
    await tab.page.keyboard.down("d");
    await until(tab.position, ({ x }) => x > start.x + 3);
  });

  check("an address where nobody answers is given up", async (t) => {
    const { proxy, server } = await startProxiedServer(t);
    proxy.passes = () => false;
    const tab = await visit(t, (await server.openRoom({})).browser_invite);
    await tab.reach("connecting");
    assert.match((await tab.reach("refused")).detail, new RegExp(`^No server answered at ${proxy.address};`));
  });
}
