import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { plainLine, plainText } from "../../domain/text.js";

/** Diagnostics that tell of nothing refused. Only a gateway logs them; elsewhere they are there for the asking. */
export const isAdvice = ({ code }: Diagnostic): boolean =>
  code === "registration_inactive" || code === "plugin_not_portable" || code === "sdk_symbol_missing";

/** Further lines are indented, so that a plugin's text cannot pass for another entry. */
export const prettyLines = ({ level, source, message, stack }: LogRecord): string => {
  const text = plainText(stack ? `${message}\n${stack}` : message).replaceAll("\n", "\n  ");
  return `${level} [${plainLine(source)}] ${text}`;
};
