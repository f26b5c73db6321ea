import { redact } from "./lib/http/redaction.js";
import { createSubsystemLogger } from "./lib/logging/subsystem-logger.js";

export { getChildLogger } from "./lib/logging/child-logger.js";
export { redactIdentifier } from "./lib/text/identifiers.js";
export { createSubsystemLogger };

const logAt =
  (level: "debug" | "info" | "error") =>
  (message: string): void =>
    createSubsystemLogger("plugin")[level](message);

export const logDebug = logAt("debug");
export const logInfo = logAt("info");
export const logError = logAt("error");

export const redactToolPayloadText = (text: string): string => redact(text);

export const redactSensitiveText = (text: string, options?: { mode?: "off" | "tools" }): string =>
  options?.mode === "off" ? text : redact(text);
