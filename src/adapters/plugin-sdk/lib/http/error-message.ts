import { inspect } from "node:util";
import { getIn, isText } from "../../../../domain/data.js";
import { redact } from "./redaction.js";

const describe = (value: unknown): string => {
  if (value instanceof Error) return value.message || value.name;
  if (typeof value !== "object" || value === null) return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return inspect(value, { breakLength: Number.POSITIVE_INFINITY });
  }
};

/** One line for anything thrown: its message, then its causes and their codes, with credentials masked. */
export const formatErrorMessage = (error: unknown): string => {
  const chain = new Set([error]);
  for (const link of chain) if (link instanceof Error && link.cause != null) chain.add(link.cause);
  const causes = [...chain].slice(1).flatMap((cause) => [describe(cause), getIn(cause, ["code"])]);
  return redact([...new Set([describe(error), ...causes.filter(isText)])].join(" | "));
};
