import type { LogRecord } from "../../domain/diagnostics/log-record.js";

const MAX_FIELD_LENGTH = 32_768;

/** JSON leaves these as they are, but some readers break lines at them, and terminals obey them. */
const UNSAFE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

const clipped = (_key: string, value: unknown): unknown =>
  typeof value === "string" && value.length > MAX_FIELD_LENGTH ? `${value.slice(0, MAX_FIELD_LENGTH)}…` : value;

/** Exactly one line, whatever the record holds. */
export const jsonLine = ({ level, source, message, stack, diagnostic }: LogRecord): string => {
  const { code, pluginId, registration, fix, location } = diagnostic ?? {};
  const time = new Date().toISOString();
  const json = JSON.stringify(
    { time, level, source, message, code, pluginId, registration, fix, location, stack },
    clipped,
  );
  return `${json.replace(UNSAFE, (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;
};
