import js from "@eslint/js";
import { defineConfig } from "eslint/config";

export default defineConfig({
  files: ["page/*.js"],
  extends: [js.configs.recommended],
  languageOptions: { sourceType: "script" },
  rules: {
    // page.cpp concatenates the scripts, so they share their top-level names. tsc checks those across files.
    "no-undef": "off",
    "no-unused-vars": ["error", { vars: "local" }],
    "eqeqeq": "error",
    "no-var": "error",
    "prefer-const": "error",
    // Source lines and names from the user's code must never be parsed as markup.
    "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
  },
});
