import js from "@eslint/js";
import globals from "globals";

// The paths are relative to the root of the repository, where `npm run lint` runs.
export default [
  js.configs.recommended,
  { files: ["src/report/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["tests/browser/*.js"], languageOptions: { globals: globals.node } },
];
