/** The manual's examples, read from its Markdown. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../package/install.js";

export interface Example {
  /** Such as `docs/cli.md:3`. */
  at: string;
  language: string;
  code: string;
}

const names = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));

/** CONTRIBUTING.md is not among them: its examples are of Chela's own source. */
export const pages = ["README.md", ...names.map((name) => `docs/${name}`)].map((path) => ({
  path,
  text: readFileSync(join(root, path), "utf8"),
}));

const FENCED = /^ *```(?<language>\w*)\n(?<code>[\s\S]*?)^ *```/gm;
const FENCED_OR_INLINE = new RegExp(`${FENCED.source}|\`(?<inline>[^\`]+)\``, "gm");

/** Code within a sentence has the language `inline`. */
const examples: Example[] = pages.flatMap(({ path, text }) =>
  Array.from(text.matchAll(FENCED_OR_INLINE), ({ index, groups: { language = "inline", code, inline } }) => ({
    at: `${path}:${text.slice(0, index).split("\n").length}`,
    language,
    code: code ?? inline,
  })),
);

export const examplesIn = (...languages: string[]) => examples.filter(({ language }) => languages.includes(language));
