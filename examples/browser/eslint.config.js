import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // The tests also hand functions to the browser.
  { files: ["tests/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
];
