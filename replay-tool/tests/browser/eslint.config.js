// Paths are from `replay-tool`, where `npm test` runs ESLint.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // The tests also hand functions to the browser.
  { files: ["tests/browser/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
];
