import { launchFirefox } from "./browsers.js";
import { testBrowser } from "./cases.js";

testBrowser("Firefox", launchFirefox);
