import * as Either from "effect/Either";
import type { Variables } from "../config/env-references.js";
import { addressFor, authorityOf, isLoopback, type Listener, secretFor } from "../config/listener.js";
import type { Settings } from "../config/settings.js";
import type { Problem } from "../diagnostics/diagnostic.js";

export interface TargetOptions {
  readonly url?: string;
  readonly port?: number;
  readonly token?: string;
  readonly password?: string;
}

/** Where a client connects, and with what. */
interface TargetPlan {
  readonly url: string;
  readonly secret: Listener["secret"];
  /** Whose word the address is on: the config's own listener, its `gateway.remote`, or the user's. */
  readonly source: "local" | "remote" | "given";
}

const socketUrl = (text: string): Either.Either<string, Problem> => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^(ws|http)s?:$/.test(url.protocol) && !url.username && !url.password && !url.hash
    ? Either.right(text.replace(/^http/i, "ws"))
    : Either.left({
        code: "request_invalid",
        message: "The gateway's URL is not a ws:// or wss:// address without credentials.",
        fix: "Give one such as ws://127.0.0.1:18789.",
      });
};

/** A secret goes only to an address from the same place or a more trusted one: never the config's to `--url`. */
export const planTarget = (
  { gateway = {} }: Settings,
  options: TargetOptions,
  variables: Variables,
): Either.Either<TargetPlan, Problem> =>
  Either.gen(function* () {
    const { token, password, port } = options;
    /** Having none is no fault here: the gateway may have been started with auth off. */
    const secretIn = (settings: Settings, env: Variables): Either.Either<Listener["secret"], Problem> => {
      const found = secretFor(settings, { token, password }, env);
      const isGiven = token !== undefined || password !== undefined;
      return Either.isLeft(found) && found.left.code === "gateway_auth_missing" && !isGiven
        ? Either.right(undefined)
        : found;
    };
    if (options.url !== undefined)
      return { source: "given", url: yield* socketUrl(options.url), secret: yield* secretIn({}, {}) };

    const fromEnv = variables.CHELA_GATEWAY_URL || variables.OPENCLAW_GATEWAY_URL;
    if (port === undefined && fromEnv)
      return { source: "given", url: yield* socketUrl(fromEnv), secret: yield* secretIn({}, variables) };

    if (port === undefined && gateway.mode === "remote") {
      const { url, ...auth } = gateway.remote ?? {};
      if (!url) {
        const message = 'gateway.mode is "remote", with no address.';
        return yield* Either.left<Problem>({ code: "config_invalid", message, fix: "Set gateway.remote.url." });
      }
      const found = yield* secretIn(
        { gateway: { auth: { ...auth, mode: auth.token ? "token" : undefined } } },
        variables,
      );
      const secret = found?.path ? { ...found, path: ["gateway", "remote", found.kind] } : found;
      return { source: "remote", url: yield* socketUrl(url), secret };
    }

    const address = yield* addressFor({ gateway }, { port }, variables);
    const url = `${gateway.tls?.enabled ? "wss" : "ws"}://${authorityOf(address)}`;
    return { source: "local", url, secret: yield* secretIn({ gateway }, variables) };
  });

/** Whether the secret would leave this machine unencrypted. */
export const exposesSecret = ({ url, secret, source }: TargetPlan): boolean =>
  secret !== undefined && source !== "local" && /^\s*ws:/i.test(url) && !isLoopback(new URL(url).hostname);

/** OpenClaw's `node run` names its gateway in parts. */
export interface NodeTargetOptions extends TargetOptions {
  readonly host?: string;
  readonly tls?: boolean;
  readonly contextPath?: string;
}

/** As on OpenClaw, `--host` goes with the secret of the config or the environment. `--url` takes only the latter's. */
export const planNodeTarget: typeof planTarget = (settings, options: NodeTargetOptions, variables) =>
  Either.gen(function* () {
    const { url, host, tls, contextPath, port, token, password } = options;
    if ([url, host, tls, contextPath].every((part) => part === undefined))
      return yield* planTarget(settings, options, variables);
    // One colon is a port's, where an IPv6 address has more.
    if (host !== undefined && /[/@]|^[^:]*:[^:]*$|\]:/.test(host)) {
      return yield* Either.left<Problem>({
        code: "request_invalid",
        message: "--host takes a name or an address, and nothing else.",
        fix: "Give the rest with --port, --tls and --context-path, or the whole with --url.",
      });
    }
    const { secret } = yield* planTarget(url === undefined ? settings : {}, { token, password }, variables);
    const address = yield* addressFor({ gateway: { port: settings.gateway?.port } }, { port }, variables);
    const authority = authorityOf({ ...address, host: host?.replace(/^\[|\]$/g, "") ?? address.host });
    const scheme = (tls ?? settings.gateway?.tls?.enabled) ? "wss" : "ws";
    const path = contextPath?.replace(/^\/?/, "/") ?? "";
    return { source: "given", url: yield* socketUrl(url ?? `${scheme}://${authority}${path}`), secret };
  });
