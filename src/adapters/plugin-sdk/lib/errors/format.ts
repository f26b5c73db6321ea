import { inspect } from "node:util";
import { redact } from "../http/redaction.js";
import { collectErrorGraphCandidates, extractErrorCode } from "./inspect.js";

const describe = (value: unknown): string => {
  if (value instanceof Error) return value.message || value.name;
  if (typeof value !== "object") return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return inspect(value, { breakLength: Infinity });
  }
};

const causesOf = (error: object): unknown[] =>
  error instanceof Error ? [error.cause, ...(error instanceof AggregateError ? error.errors : [])] : [];

/** One line for a log or a reply: the message, then what its causes add to it. Credentials are masked. */
export const formatErrorMessage = (error: unknown): string => {
  const causes = collectErrorGraphCandidates(error, causesOf).slice(1);
  const parts = causes.flatMap((cause) => [describe(cause), (cause instanceof Error && extractErrorCode(cause)) || ""]);
  return redact(parts.reduce((line, part) => (line.includes(part) ? line : `${line} | ${part}`), describe(error)));
};

/** The same, but with the stack where there is one. */
export const formatUncaughtError = (error: unknown): string =>
  error instanceof Error && error.stack ? redact(error.stack) : formatErrorMessage(error);

const DIAGNOSTIC = Symbol.for("chela.error-diagnostic");

/** A note for the operator's terminal. It stays out of the message, which code may match on and users may see. */
export const attachErrorDiagnostic = <T extends object>(error: T, diagnostic: string): T => {
  Reflect.defineProperty(error, DIAGNOSTIC, { value: diagnostic, configurable: true });
  return error;
};

export const formatErrorMessageForDisplay = (error: unknown, message: string = formatErrorMessage(error)): string => {
  const note = collectErrorGraphCandidates(error, causesOf)
    .map((cause): unknown => Object(cause)[DIAGNOSTIC])
    .find((found) => typeof found === "string");
  return note ? `${message}\n${redact(note)}` : message;
};
