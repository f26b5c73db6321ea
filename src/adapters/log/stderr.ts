import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { plainLine, plainText } from "../../domain/text.js";

/** Diagnostics that tell of nothing refused. Only a gateway logs them; elsewhere they are there for the asking. */
export const isAdvice = ({ code }: Diagnostic): boolean =>
  code === "registration_inactive" || code === "plugin_not_portable" || code === "sdk_symbol_missing";

const BUNDLE = new URL("../bin/", import.meta.url).href;

/** Frames in the CLI's bundle tell a plugin's author nothing. */
const withoutBundle = (stack: string): string =>
  stack
    .split("\n")
    .filter((line) => !line.includes(BUNDLE))
    .join("\n");

/** Further lines are indented, so that a plugin's text cannot pass for another entry. */
export const writeToStderr = ({ level, source, message, stack }: LogRecord): void => {
  const text = plainText(stack ? `${message}\n${withoutBundle(stack)}` : message).replaceAll("\n", "\n  ");
  process.stderr.write(`${level} [${plainLine(source)}] ${text}\n`);
};
