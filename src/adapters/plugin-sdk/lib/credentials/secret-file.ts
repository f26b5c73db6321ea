import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { extractErrorCode } from "../errors/inspect.js";
import { resolveUserPath } from "../files/home.js";

export const DEFAULT_SECRET_FILE_MAX_BYTES = 16_384;

export interface SecretFileReadOptions {
  maxBytes?: number;
  rejectSymlink?: boolean;
  /** On unless `false`. */
  rejectHardlinks?: boolean;
}

export type SecretFileReadResult =
  | { ok: true; secret: string; resolvedPath: string }
  | { ok: false; message: string; resolvedPath?: string; error?: unknown };

/** Names the config key and not the file, so that it may be shown to anyone. */
interface CredentialDiagnostic {
  code: "CREDENTIAL_FILE_UNAVAILABLE";
  path: string;
  reason: string;
}

type CredentialResult =
  | { status: "available"; value: string }
  | { status: "configured_unavailable"; diagnostic: CredentialDiagnostic }
  | { status: "missing" };

interface TryOptions extends SecretFileReadOptions {
  /** Gets a failure, in place of its being thrown. */
  credentialDiagnostic?: { configPath: string; report: (diagnostic: CredentialDiagnostic) => void };
}

/** The file's text, trimmed. An error's `code` says what was wrong with the file. */
export const readSecretFileSync = (filePath: string, label: string, options: SecretFileReadOptions = {}): string => {
  const { maxBytes = DEFAULT_SECRET_FILE_MAX_BYTES, rejectSymlink = false, rejectHardlinks = true } = options;
  const path = resolveUserPath(filePath);
  const refusal = (code: string, problem: string, cause?: unknown): Error =>
    Object.assign(new Error(`The ${label} file "${path}" ${problem}.`, { cause }), { name: "FsSafeError", code });
  if (path === "") throw refusal("invalid-path", "has no name");

  // Everything is checked on the open file, which cannot be swapped. Opening does not wait for a pipe's writer.
  let file: number;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | (rejectSymlink ? constants.O_NOFOLLOW : 0));
  } catch (error) {
    const code = extractErrorCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") throw refusal("not-found", "does not exist", error);
    if (code === "ELOOP") throw refusal("symlink", "is a symbolic link. Name the file itself", error);
    throw refusal("invalid-path", `cannot be opened (${code})`, error);
  }
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw refusal("not-file", "is not a regular file");
    if (rejectHardlinks && stats.nlink > 1) throw refusal("hardlink", "has other hard links. Use a copy of it");
    if (stats.size > maxBytes) throw refusal("too-large", `is larger than ${maxBytes} bytes`);
    const secret = readFileSync(file, "utf8").trim();
    if (secret === "") throw refusal("invalid-path", "is empty");
    return secret;
  } finally {
    closeSync(file);
  }
};

export const readSecretFile = async (
  filePath: string,
  label: string,
  options?: SecretFileReadOptions,
): Promise<string> => readSecretFileSync(filePath, label, options);

/** @deprecated Use `readSecretFileSync` or `tryReadSecretFileSync`. */
export const loadSecretFileSync = (
  filePath: string,
  label: string,
  options?: SecretFileReadOptions,
): SecretFileReadResult => {
  const resolvedPath = resolveUserPath(filePath);
  try {
    return { ok: true, secret: readSecretFileSync(filePath, label, options), resolvedPath };
  } catch (error) {
    return { ok: false, message: (error as Error).message, ...(resolvedPath && { resolvedPath, error }) };
  }
};

/** No file is no secret. A file that is unfit throws, unless a diagnostic is asked for. */
export function tryReadSecretFileSync(
  filePath: string | undefined,
  label: string,
  options?: TryOptions,
): string | undefined;
export function tryReadSecretFileSync(
  filePath: string | undefined,
  label: string,
  options: SecretFileReadOptions | undefined,
  source: { configPath: string },
): CredentialResult;
export function tryReadSecretFileSync(
  filePath: string | undefined,
  label: string,
  options: TryOptions = {},
  source?: { configPath: string },
): CredentialResult | string | undefined {
  if (!filePath?.trim()) return source && { status: "missing" };
  const read = loadSecretFileSync(filePath, label, options);
  if (read.ok) return source ? { status: "available", value: read.secret } : read.secret;

  const reason = extractErrorCode(read.error) ?? "invalid-path";
  const diagnose = (path: string): CredentialDiagnostic => ({ code: "CREDENTIAL_FILE_UNAVAILABLE", path, reason });
  if (source) return { status: "configured_unavailable", diagnostic: diagnose(source.configPath) };
  const listener = options.credentialDiagnostic;
  if (!listener && reason !== "not-found") throw read.error;
  listener?.report(diagnose(listener.configPath));
  return undefined;
}
