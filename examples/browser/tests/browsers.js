// Starts real browsers that can look up no name, and reads the page as a player does.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

import puppeteer from "puppeteer-core";

import { until } from "./servers.js";

function locate(...names) {
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)));
  return paths.find(existsSync) ?? assert.fail(`${names[0]} is not installed`);
}

export function launchChromium(...flags) {
  return puppeteer.launch({
    executablePath: locate(process.env.CHROMIUM ?? "chromium"),
    timeout: 120_000,
    // A hidden tab is to be throttled as a player's is.
    ignoreDefaultArgs: [
      "--disable-background-timer-throttling",
      "--disable-backgrounding-occluded-windows",
      "--disable-renderer-backgrounding",
    ],
    args: [
      "--disable-gpu",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ...flags,
    ],
  });
}

export function launchFirefox() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ? locate(process.env.FIREFOX) : locate("firefox-esr", "firefox"),
    timeout: 120_000,
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.proxy.type": 0,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "dom.push.connection.enabled": false,
    },
  });
}

/** Opens a tab, and fails the test if its scripts throw. `prepare` is given the page before it loads. */
export async function openTab(t, browser, url, prepare = () => {}) {
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    if (browser.connected) await page.close();
    assert.deepEqual(errors, []);
  });
  await prepare(page);
  await page.goto(url, { timeout: 120_000 });

  const read = () =>
    page.evaluate(() => {
      const [detail, figures] = ["detail", "figures"].map((id) => document.getElementById(id).textContent);
      return { state: document.body.dataset.state, detail, figures };
    });
  return {
    page,
    read,
    /** Waits for this state, and fails at once if the visit ends in another. */
    async reach(state) {
      const shown = await until(read, (now) => [state, "broken", "refused", "lost", "finished"].includes(now.state));
      assert.equal(shown.state, state, JSON.stringify(shown));
      return shown;
    },
    /** The avatar's place in the confirmed world. */
    async position() {
      const { figures } = await until(read, ({ figures }) => figures.includes(" at "));
      const [x, y, z] = figures.match(/ at (\S+), (\S+), (\S+)/).slice(1).map(Number);
      return { x, y, z };
    },
  };
}

/** Waits for the end of the session, which the page and the bot must see alike. Gives what the page shows. */
export async function assertSameEnd(tab, bot, ticks) {
  const [shown, report] = [await tab.reach("finished"), await bot.report];
  assert.deepEqual([report.tick, report.desyncs, report.disconnected], [ticks, 0, null], JSON.stringify(report));
  assert.equal(shown.detail, `Tick ${ticks}, hash ${report.hash}.`);
  assert.doesNotMatch(shown.figures, /desync/);
  return shown;
}
