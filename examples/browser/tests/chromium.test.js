import { execFileSync } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertSameEnd, launchChromium, openTab } from "./browsers.js";
import { testBrowser } from "./cases.js";
import { scratchFolder, servePage, startProxiedServer } from "./servers.js";

testBrowser("Chromium", launchChromium);

test("Chromium: a certificate from files serves a browser that trusts it", { timeout: 240_000 }, async (t) => {
  const folder = scratchFolder(t);
  const [chain, key] = ["chain.pem", "key.pem"].map((name) => join(folder, name));
  // No browser would pin this one, since it is RSA and lasts 90 days.
  const request = "req -x509 -newkey rsa:2048 -nodes -days 90 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", chain, "-keyout", key], { stdio: "pipe" });
  const publicKey = new X509Certificate(readFileSync(chain)).publicKey.export({ type: "spki", format: "der" });

  const { proxy, server } = await startProxiedServer(t, "--certificate", chain, "--certificate-key", key);
  const browser = await launchChromium(
    `--ignore-certificate-errors-spki-list=${createHash("sha256").update(publicKey).digest("base64")}`,
    // Otherwise QUIC takes only the authorities that Chromium ships with.
    `--origin-to-force-quic-on=${proxy.address}`,
  );
  t.after(() => browser.close());
  const room = await server.openRoom({ players: 2, ticks: 120 });
  const bot = await server.addBot(room);
  await assertSameEnd(await openTab(t, browser, `${await servePage(t)}/#${room.browser_invite}`), bot, 120);
});
