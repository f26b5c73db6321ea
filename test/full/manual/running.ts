/** An example that shows what it prints, in comments that start with `→`, is run. */
import { cpSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { transform } from "esbuild";
import { scratch, writeFiles } from "../../support/scratch.js";
import { isolated, PATH } from "../corpus/sandbox.js";
import { outputOf } from "../run.js";
import type { Example } from "./pages.js";

export const shownBy = ({ code }: Example) => Array.from(code.matchAll(/(?:#|\/\/) → (.*)/g), ([, text]) => text);

/** The shown texts in order, with any white space between their words, and anything in place of `…`. */
export const patternOf = (example: Example) => {
  const literal = (text: string) => text.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const parts = shownBy(example).flatMap((text) => text.split("…"));
  return new RegExp(parts.map((part) => literal(part).replace(/\s+/g, "\\s+")).join(".*"), "s");
};

/** An install needs the network, and runs none of the plugin's code. */
const INSTALL = /^chela plugins install @.*$/gm;

/** Runs it as a new user of `app` would. The sandbox gives it ports of its own, and ends what it leaves running. */
export const printedBy = async ({ language, code }: Example, app: string) => {
  const cwd = scratch();
  symlinkSync(join(app, "node_modules"), join(cwd, "node_modules"));
  cpSync(join(app, "node_modules/chela/examples"), join(cwd, "examples"), { recursive: true });
  const env = { HOME: scratch(), PATH: [join(app, "node_modules/.bin"), PATH].join(delimiter) };

  if (language !== "sh") {
    writeFiles(cwd, { "example.mjs": language === "ts" ? (await transform(code, { loader: "ts" })).code : code });
    return isolated([process.execPath, "example.mjs"], { cwd, env });
  }
  const forNpm = Object.entries(process.env).filter(([name]) => /^npm_config_|_proxy$|_CA_CERTS$/i.test(name));
  const online = { npm_config_userconfig: join(homedir(), ".npmrc"), ...Object.fromEntries(forNpm), ...env };
  for (const line of code.match(INSTALL) ?? []) await outputOf(["bash", "-c", line], { cwd, env: online });
  return isolated(["bash", "-e", "-o", "pipefail", "-c", code.replace(INSTALL, "")], { cwd, env });
};
