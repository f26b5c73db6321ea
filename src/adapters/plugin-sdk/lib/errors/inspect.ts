/** Reading a thrown value, which may be anything. */
import { asOptionalObjectRecord, asRecord } from "../coerce/records.js";
import { readStringValue } from "../coerce/strings.js";

export const extractErrorCode = (error: unknown): string | undefined => {
  const { code } = asRecord(error);
  return typeof code === "number" ? String(code) : readStringValue(code);
};

export const readErrorName = (error: unknown): string => readStringValue(asRecord(error).name) ?? "";

export const coerceErrorMessage = (value: unknown): string => (value instanceof Error ? value.message : String(value));

export const toStringifiedError = (value: unknown): Error =>
  value instanceof Error ? value : new Error(String(value));

/** An object's fields, such as `code` and `status`, are copied to the new error. */
export const toErrorObject = (value: unknown, fallbackMessage: string): Error => {
  if (value instanceof Error) return value;
  if (typeof value === "string") return new Error(value);
  return Object.assign(new Error(fallbackMessage, { cause: value }), asOptionalObjectRecord(value));
};

/** The error and all that `nested` leads to, breadth first, each once. */
export const collectErrorGraphCandidates = (
  error: unknown,
  nested?: (current: Record<string, unknown>) => Iterable<unknown>,
): unknown[] => {
  const found = new Set([error]);
  for (const current of found) {
    const fields = asOptionalObjectRecord(current);
    for (const next of (fields && nested?.(fields)) ?? []) found.add(next);
  }
  return [...found].filter((value) => value !== undefined && value !== null);
};

/** Goes by the gateway's code, or by the words that gateways used before there was one. */
export const isApprovalNotFoundError = (error: unknown): boolean => {
  const { gatewayCode, details } = asRecord(error);
  return (
    error instanceof Error &&
    ([gatewayCode, asRecord(details).reason].includes("APPROVAL_NOT_FOUND") ||
      /unknown or expired approval id/i.test(error.message))
  );
};

export const isErrno = (error: unknown): error is Error & { code?: string } => "code" in asRecord(error);

export const hasErrnoCode = (error: unknown, code: string): boolean => asRecord(error).code === code;
