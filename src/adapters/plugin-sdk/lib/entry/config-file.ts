/** The config that a plugin's public file sees while it is loaded outside any host, such as by a script of the plugin's. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { fillReferences } from "../../../../domain/config/env-references.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { childrenOf, isRecord, isText } from "../../../../domain/data.js";

const hasInclude = (value: unknown): boolean =>
  childrenOf(value).some(([key, child]) => key === "$include" || hasInclude(child));

export const readConfigFile = (): OpenClawConfig => {
  const { env } = process;
  const named = [env.CHELA_CONFIG_PATH, env.OPENCLAW_CONFIG_PATH].find(isText)?.trim();
  const file = (named ?? join("~", ".chela", "chela.json5")).replace(/^~(?=[/\\])/, () => env.HOME || homedir());
  if (!named && !existsSync(file)) return {};
  const refusal = (why: string): Error =>
    Object.assign(new Error(`The config file ${file} ${why}.`), { code: "config_unreadable" });
  let value: unknown;
  try {
    value = createRequire(import.meta.url)("json5").parse(readFileSync(file, "utf8"));
  } catch {
    // The parser's message quotes the file, which holds secrets.
    throw refusal('cannot be read. "chela plugins doctor" says why');
  }
  if (!isRecord(value)) throw refusal("does not hold an object. Correct it");
  if (hasInclude(value)) throw refusal("has an $include, which only a host follows. Load the plugin in one");
  return fillReferences(value, env).value;
};
