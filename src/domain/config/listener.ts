import * as Either from "effect/Either";
import type { Path } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { Variables } from "./env-references.js";
import type { Settings } from "./settings.js";

const DEFAULT_PORT = 18_789;

/** What the command line or the application says. It overrides the config's `gateway` section. */
export interface GatewayOptions {
  /** 0 picks a free one. */
  readonly port?: number;
  readonly bind?: "loopback" | "lan" | "custom";
  readonly auth?: "token" | "password" | "none";
  readonly token?: string;
  readonly password?: string;
}

export interface Listener {
  readonly host: string;
  readonly port: number;
  /** Nothing when auth is off. `value` is a string or a `SecretRef`, and `path` is set if it is the config's. */
  readonly secret: { readonly kind: "token" | "password"; readonly value: unknown; readonly path?: Path } | undefined;
}

const invalid = (message: string, fix: string): Either.Either<never, Problem> =>
  Either.left({ code: "config_invalid", message, fix });

const unauthenticated = (message: string, fix: string): Either.Either<never, Problem> =>
  Either.left({ code: "gateway_auth_missing", message, fix });

/** A near miss, such as 127.0.0.256, would be looked up as a name, and could lead anywhere. */
export const isLoopback = (host: string): boolean =>
  /^(127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}|localhost|::1|\[::1\])$/i.test(host);

/** `Number` alone would read a blank as port 0. */
export const parsePort = (text: string): number => (/^\d+$/.test(text.trim()) ? Number(text) : Number.NaN);

const hostFor = (bind: string, custom: string | undefined): Either.Either<string, Problem> => {
  if (bind === "loopback" || bind === "auto") return Either.right("127.0.0.1");
  if (bind === "lan") return Either.right("0.0.0.0");
  if (bind !== "custom")
    return invalid(
      `gateway.bind cannot be "${bind}".`,
      'Use "loopback", "lan", or "custom" with gateway.customBindHost.',
    );
  return custom
    ? Either.right(custom)
    : invalid('gateway.bind is "custom", with no address.', "Set gateway.customBindHost.");
};

export const secretFor = (
  { gateway }: Settings,
  options: GatewayOptions,
  variables: Variables,
): Either.Either<Listener["secret"], Problem> => {
  // Most likely an unset shell variable. To go on would leave the gateway under another secret, or none.
  const blank = (["token", "password"] as const).find((kind) => options[kind]?.trim() === "");
  if (blank)
    return unauthenticated(`The ${blank} that was given is blank.`, `Give a ${blank}, or leave the option out.`);
  if (options.auth === undefined && options.token && options.password) {
    return invalid("Both a token and a password were given.", "Give one, or choose with --auth.");
  }
  const find = (kind: "token" | "password"): Listener["secret"] => {
    const name = `GATEWAY_${kind.toUpperCase()}`;
    const found = [
      { value: options[kind] },
      { value: gateway?.auth?.[kind], path: ["gateway", "auth", kind] },
      { value: variables[`CHELA_${name}`] },
      { value: variables[`OPENCLAW_${name}`] },
    ].find(({ value }) => value !== undefined && value !== "");
    return found && { kind, ...found };
  };
  const secrets = { token: find("token"), password: find("password") };
  const mode = options.auth ?? (options.token ? "token" : options.password ? "password" : gateway?.auth?.mode);
  if (mode === "none") return Either.right(undefined);
  if (mode === undefined && secrets.token?.path && secrets.password?.path) {
    return invalid("gateway.auth has both a token and a password.", 'Set gateway.auth.mode to "token" or "password".');
  }
  if (mode !== undefined && mode !== "token" && mode !== "password") {
    return invalid(`The auth mode cannot be "${mode}".`, 'Use "token", "password" or "none".');
  }
  // With no mode, the config's secret beats the environment's, and a token beats a password.
  const kind = mode ?? (secrets.password && (secrets.password.path || !secrets.token) ? "password" : "token");
  const secret = secrets[kind];
  return secret
    ? Either.right(secret)
    : unauthenticated(
        `The gateway has no ${kind}.`,
        `Pass --${kind}, set gateway.auth.${kind} or CHELA_GATEWAY_${kind.toUpperCase()}, or pass --auth none.`,
      );
};

export const addressFor = (
  { gateway }: Settings,
  options: GatewayOptions,
  variables: Variables,
): Either.Either<Pick<Listener, "host" | "port">, Problem> => {
  const fromEnv = variables.CHELA_GATEWAY_PORT || variables.OPENCLAW_GATEWAY_PORT;
  const port = options.port ?? (fromEnv ? parsePort(fromEnv) : gateway?.port) ?? DEFAULT_PORT;
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    return invalid("The port is not a whole number from 0 to 65535.", "Correct --port or CHELA_GATEWAY_PORT.");
  }
  const host = hostFor(options.bind ?? gateway?.bind ?? "loopback", gateway?.customBindHost);
  return Either.map(host, (found) => ({ host: found, port }));
};

/** Where a gateway listens, and what it asks of callers. It never listens beyond loopback without a secret. */
export const planListener = (
  settings: Settings,
  options: GatewayOptions,
  variables: Variables,
): Either.Either<Listener, Problem> =>
  Either.gen(function* () {
    if (settings.gateway?.mode === "remote") {
      return yield* invalid('gateway.mode is "remote", so this config is a client\'s.', 'Set it to "local".');
    }
    const { host, port } = yield* addressFor(settings, options, variables);
    const secret = yield* secretFor(settings, options, variables);
    if (secret || isLoopback(host)) return { host, port, secret };
    return yield* unauthenticated(
      `The gateway would listen on ${host} with auth off.`,
      "Set a token, or bind to loopback.",
    );
  });

/** The `host:port` of a URL by which this machine reaches a listener. */
export const authorityOf = ({ host, port }: Pick<Listener, "host" | "port">): string => {
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `${name.includes(":") ? `[${name}]` : name}:${port}`;
};
