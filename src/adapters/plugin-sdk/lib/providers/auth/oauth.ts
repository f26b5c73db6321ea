/** The small parts of an OAuth flow. */
import { createHash } from "node:crypto";
import { generateSecureHex, generateSecureToken } from "../../credentials/random.js";
import { escapeHtml } from "../../text/escape.js";
import { resolveExpiresAtMsFromDurationSeconds } from "../../timing/timestamps.js";

interface Pkce {
  verifier: string;
  challenge: string;
}

const pkceOf = (verifier: string): Pkce => ({
  verifier,
  challenge: createHash("sha256").update(verifier).digest("base64url"),
});

export const generatePkceVerifierChallenge = (): Pkce => pkceOf(generateSecureToken(32));
export const generateHexPkceVerifierChallenge = (): Pkce => pkceOf(generateSecureHex(32));
export const generatePKCE = async (): Promise<Pkce> => generatePkceVerifierChallenge();
export const generateOAuthState = (): string => generateSecureHex(32);

export const toFormUrlEncoded = (data: Record<string, string>): string =>
  Object.entries(data)
    .map((pair) => pair.map(encodeURIComponent).join("="))
    .join("&");

const page = (title: string, ...paragraphs: (string | undefined)[]): string =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title><h1>${title}</h1>` +
  `${paragraphs.map((text) => (text ? `<p>${escapeHtml(text)}</p>` : "")).join("")}</html>`;

export const oauthSuccessHtml = (message: string): string => page("Signed in", message);
export const oauthErrorHtml = (message: string, details?: string): string =>
  page("The sign-in failed", message, details);

/** What the user pasted: the redirect's address, its query, `code#state`, or the code alone. */
export const parseOAuthAuthorizationInput = (input: string): { code?: string; state?: string } => {
  const text = input.trim();
  const query = URL.canParse(text) ? new URL(text).searchParams : text.includes("code=") && new URLSearchParams(text);
  const [code, state] = query ? [query.get("code"), query.get("state")] : text.split("#");
  return { ...(code && { code }), ...(state && { state }) };
};

/** Only the redirect's whole address will do. */
export const parseOAuthCallbackInput = (
  input: string,
  messages: { missingState?: string; invalidInput?: string } = {},
): { code: string; state: string } | { error: string } => {
  if (!input.trim()) return { error: "Nothing was given." };
  if (!URL.canParse(input.trim()))
    return { error: messages.invalidInput ?? "Paste the whole address that the browser went to." };
  const { code, state } = parseOAuthAuthorizationInput(input);
  if (!code) return { error: "The address has no code." };
  return state ? { code, state } : { error: messages.missingState ?? "The address has no state." };
};

/** `value` is a token response's `expires_in`. */
export const resolveOAuthTokenExpiresAt = (
  value: unknown,
  options: { nowMs?: number; refreshSkewMs?: number } = {},
): number | undefined =>
  resolveExpiresAtMsFromDurationSeconds(value, { nowMs: options.nowMs, bufferMs: options.refreshSkewMs });

/** Plugins know it by its message. */
export const createOAuthLoginCancelledError = (): Error => new Error("Login cancelled");

export const throwIfOAuthLoginAborted = (signal?: AbortSignal): void => {
  if (signal?.aborted) throw createOAuthLoginCancelledError();
};

export const withOAuthLoginAbort = <Value>(
  promise: Promise<Value>,
  signal?: AbortSignal,
  onAbort?: () => void,
): Promise<Value> =>
  new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(createOAuthLoginCancelledError());
      onAbort?.();
    };
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });

export const buildOAuthRequestSignal = ({
  signal,
  timeoutMs,
}: {
  signal?: AbortSignal;
  timeoutMs: number;
}): AbortSignal =>
  AbortSignal.any([AbortSignal.timeout(Math.ceil(Math.min(timeoutMs, 2 ** 31 - 1))), ...(signal ? [signal] : [])]);
