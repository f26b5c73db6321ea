/** Listens on loopback for an OAuth redirect. A request without the expected state is refused, and ends nothing. */
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { Open } from "../../../../../domain/contract/values.js";
import { lowered } from "../../../../../domain/data.js";
import { safeEqualSecret } from "../../credentials/safe-equal.js";
import { buildOAuthRequestSignal, createOAuthLoginCancelledError, oauthErrorHtml, oauthSuccessHtml } from "./oauth.js";

type Callback =
  | { type: "authorization_code"; code: string; state: string }
  | { type: "oauth_error"; error: string; errorDescription?: string };

type Page = { body: string; contentType: string };
type OriginResolver = (origin: string | string[] | undefined) => string | undefined;

const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|::1)$/;

const html = (body: string): Page => ({ body, contentType: "text/html; charset=utf-8" });

/** Gives back an origin that is one of these hosts, over HTTPS. */
export const buildOAuthCallbackOriginResolver =
  (allowedHosts: readonly string[] | undefined): OriginResolver =>
  (header) => {
    const given = [header].flat()[0] ?? "";
    const url = URL.canParse(given) ? new URL(given) : undefined;
    return url?.protocol === "https:" && allowedHosts?.map(lowered).includes(url.host) ? url.origin : undefined;
  };

export const startProviderOAuthLoopbackCallbackServer = async (params: {
  redirectUrl: string | URL;
  expectedState: string;
  timeoutMs: number;
  signal?: AbortSignal;
  bindHostname?: string;
  resolveCorsOrigin?: OriginResolver;
  renderSuccess?(): Page;
  renderError?(message: string): Page;
}): Promise<{ waitForCallback(): Promise<Callback>; close(): Promise<void> }> => {
  const { renderSuccess = () => html(oauthSuccessHtml("You can close this page.")) } = params;
  const { renderError = (message) => html(oauthErrorHtml(message)) } = params;
  const redirect = new URL(params.redirectUrl);
  const hostname = (params.bindHostname ?? redirect.hostname).replace(/^\[|\]$/g, "");
  if (!LOOPBACK.test(hostname))
    throw new Error(`An OAuth callback is awaited only on loopback, and not on ${hostname}.`);

  const server = createServer();
  // Browsers try both of localhost's addresses, and every machine has this one.
  await once(
    server.listen(Number(redirect.port || 80), hostname === "localhost" ? "127.0.0.1" : hostname),
    "listening",
  );
  const closed = new Promise((resolve) => server.once("close", resolve));
  const deadline = buildOAuthRequestSignal(params);

  const outcome = new Promise<Callback>((resolve, reject) => {
    const giveUp = (): void =>
      reject(params.signal?.aborted ? createOAuthLoginCancelledError() : new Error("OAuth callback timeout"));
    if (deadline.aborted) giveUp();
    deadline.addEventListener("abort", giveUp);
    server.once("close", () => reject(createOAuthLoginCancelledError()));
    server.on("request", (request, response: ServerResponse) => {
      const send = (status: number, { body, contentType }: Page, callback?: Callback): void => {
        if (callback) response.once("close", () => resolve(callback));
        response
          .writeHead(status, { "content-type": contentType, "cache-control": "no-store", connection: "close" })
          .end(body);
      };
      const origin = params.resolveCorsOrigin?.(request.headers.origin);
      if (origin) {
        const allowed = { origin, methods: "GET, OPTIONS", "private-network": "true" };
        for (const [name, value] of Object.entries(allowed)) response.setHeader(`access-control-allow-${name}`, value);
      }
      const [path, ...rest] = (request.url ?? "").split("?");
      const { code, state, error, error_description }: Open = Object.fromEntries(new URLSearchParams(rest.join("?")));
      if (request.method === "OPTIONS") return send(204, html(""));
      if (request.method !== "GET" || path !== redirect.pathname)
        return send(404, renderError("There is no such page."));
      if (!state || !safeEqualSecret(state, params.expectedState))
        return send(400, renderError("The state is not that of this sign-in."));
      if (error)
        return send(400, renderError("The sign-in was refused."), {
          type: "oauth_error",
          error,
          errorDescription: error_description,
        });
      if (!code) return send(400, renderError("The redirect has no code."));
      return send(200, renderSuccess(), { type: "authorization_code", code, state });
    });
  });

  const close = async (): Promise<void> => {
    server.close().closeAllConnections();
    await closed;
  };
  void outcome.then(close, close);
  return { waitForCallback: () => outcome, close };
};

export const waitForLocalOAuthCallback = async (params: {
  expectedState: string;
  timeoutMs: number;
  port: number;
  callbackPath: string;
  redirectUri: string;
  successTitle: string;
  progressMessage?: string;
  hostname?: string;
  onProgress?(message: string): void;
  corsOriginAllowlist?: readonly string[];
  signal?: AbortSignal;
}): Promise<{ code: string; state: string }> => {
  const server = await startProviderOAuthLoopbackCallbackServer({
    ...params,
    redirectUrl: `http://localhost:${params.port}${params.callbackPath}`,
    bindHostname: params.hostname,
    resolveCorsOrigin: buildOAuthCallbackOriginResolver(params.corsOriginAllowlist),
    renderSuccess: () => html(oauthSuccessHtml(params.successTitle)),
  });
  try {
    params.onProgress?.(params.progressMessage ?? `Waiting for the redirect to ${params.redirectUri}`);
    const callback = await server.waitForCallback();
    if (callback.type === "oauth_error") throw new Error(`The sign-in was refused: ${callback.error}`);
    return { code: callback.code, state: callback.state };
  } finally {
    await server.close();
  }
};
