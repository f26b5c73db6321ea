import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import * as Effect from "effect/Effect";
import { isLoopback, type Listener } from "../../domain/config/listener.js";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import { formatPath, isText } from "../../domain/data.js";
import { ConfigError } from "../../domain/errors.js";
import { makeLockouts } from "../../domain/gateway/lockouts.js";
import { plainLine } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Secrets } from "../../services/ports/secrets.js";
import { resolveAcceptedBrowserOrigin } from "../plugin-sdk/lib/network/browser-origin.js";
import {
  isAddressOrRange,
  isForwarded,
  isLocalDirect,
  isTrustedProxy,
  normalizeAddress,
  resolveRequestClientIp,
} from "../plugin-sdk/lib/network/client-address.js";
import { type Gatekeeper, type Peer, type SignIn, UNATTRIBUTED } from "./endpoints.js";

const SIGNED_IN: SignIn = { ok: true };

/** An origin becomes a key of the lockouts, whose memory is bounded. */
const MAX_ORIGIN_LENGTH = 300;

export const resolveSecret = (
  secret: NonNullable<Listener["secret"]>,
): Effect.Effect<string, ConfigError, HostConfig | Reporter | Secrets> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const key = formatPath(secret.path ?? []);
    const refuse = (message: string, fix: string): ConfigError =>
      ConfigError.from({
        code: "gateway_auth_missing",
        message,
        fix,
        location: secret.path && config.locate(secret.path),
      });
    // Left as it is, the reference itself would be the secret.
    const unset = config.unresolved.find(({ path }) => formatPath(path) === key)?.variable;
    if (unset)
      return yield* refuse(`${key} refers to the variable ${unset}, which is unset or empty.`, `Set ${unset}.`);
    const ref = asSecretRef(secret.value);
    const value = ref ? yield* (yield* Secrets).resolve(ref, config.settings.secrets) : secret.value;
    if (!isText(value))
      return yield* refuse(`${key || "The secret"} is blank, or is neither a string nor a SecretRef.`, "Correct it.");
    (yield* Reporter).conceal(value.trim());
    return value.trim();
  });

/** The secret's whole length is always compared, so that the time taken shows neither its content nor its length. */
const isSecret = (expected: Buffer, secret: string): boolean => {
  const given = Buffer.from(secret.trim());
  const sameLength = given.length === expected.length;
  return timingSafeEqual(sameLength ? given : expected, expected) && sameLength;
};

/** A page whose own name was pointed at loopback sends no `Origin` with a GET, but its name is in `Host`. */
const namesThisMachine = ({ headers: { host } }: IncomingMessage): boolean =>
  URL.canParse(`http://${host}`) && isLoopback(new URL(`http://${host}`).hostname);

/** The secret in a request's `Authorization` header. Node hands over a header's bytes as Latin-1. */
export const bearerOf = ({ headers }: IncomingMessage): string | undefined => {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
  return given && Buffer.from(given, "latin1").toString();
};

/** The secret is fixed for the gatekeeper's life. Proxies, origins and limits are read from the config each time. */
export const makeGatekeeper = ({
  secret,
}: Listener): Effect.Effect<Gatekeeper, ConfigError, HostConfig | Reporter | Secrets> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const clock = yield* Effect.clock;
    const expected = secret && Buffer.from(yield* resolveSecret(secret));
    const lockouts = makeLockouts();
    let toldOfProxy = false;

    const warn = (message: string): void =>
      reporter.log({ level: "warn", source: "gateway", message: plainLine(message) });

    for (const entry of config.settings.gateway?.trustedProxies ?? []) {
      if (!isAddressOrRange(entry))
        warn(`gateway.trustedProxies: "${entry}" is no IP address or CIDR range, and matches nothing.`);
    }

    /** Nothing, for a request whose client cannot be told. */
    const clientOf = (request: IncomingMessage): string | undefined => {
      const { trustedProxies, allowRealIpFallback } = config.settings.gateway ?? {};
      const address = normalizeAddress(request.socket.remoteAddress);
      if (!address || isLocalDirect(request)) return address;
      if (!isTrustedProxy(address, trustedProxies)) return isForwarded(request) ? undefined : address;
      return resolveRequestClientIp(request, trustedProxies, allowRealIpFallback);
    };
    const peerOf = (request: IncomingMessage): Peer => ({
      ip: clientOf(request) ?? normalizeAddress(request.socket.remoteAddress) ?? "unknown",
      local: isLocalDirect(request),
    });
    const allowsOrigin = (req: IncomingMessage): boolean =>
      req.headers.origin === undefined || resolveAcceptedBrowserOrigin({ req, cfg: config.settings }) !== undefined;

    /** Whose failures a request counts among. A local page is no more trusted than a remote one, so it is never exempt. */
    const sourceOf = (request: IncomingMessage, client: string): string | undefined => {
      if (!isLocalDirect(request)) return client;
      const { origin } = request.headers;
      if (origin !== undefined) return `the page at ${origin.slice(0, MAX_ORIGIN_LENGTH).toLowerCase()}`;
      return config.settings.gateway?.auth?.rateLimit?.exemptLoopback === false ? client : undefined;
    };

    const judgeSecret = (source: string | undefined, wanted: Buffer, given: string | undefined): SignIn => {
      const now = clock.unsafeCurrentTimeMillis();
      const rules = config.settings.gateway?.auth?.rateLimit;
      const retryAfterMs = source ? lockouts.check(source, now, rules).retryAfterMs : 0;
      if (retryAfterMs > 0) return { ok: false, reason: "limited", retryAfterMs };
      if (!given) return { ok: false, reason: "missing" };
      if (isSecret(wanted, given)) {
        if (source) lockouts.forget(source);
        return SIGNED_IN;
      }
      if (source) {
        lockouts.fail(source, now, rules);
        const lockedMs = lockouts.check(source, now, rules).retryAfterMs;
        if (lockedMs > 0)
          warn(`Too many failed sign-ins: ${source} is locked out for ${Math.ceil(lockedMs / 1000)} s.`);
      }
      return { ok: false, reason: "mismatch" };
    };

    const signIn = (request: IncomingMessage, given: string | undefined): SignIn => {
      const client = clientOf(request);
      if (!client) {
        // A client that has hung up has no address either.
        if (!toldOfProxy && request.socket.remoteAddress) {
          toldOfProxy = true;
          warn(`A request from ${request.socket.remoteAddress} was refused. ${UNATTRIBUTED}`);
        }
        return { ok: false, reason: "unattributed" };
      }
      if (expected) return judgeSecret(sourceOf(request, client), expected, given);
      // With auth off, any web page could still make a browser call a loopback port.
      return namesThisMachine(request) && allowsOrigin(request) ? SIGNED_IN : { ok: false, reason: "missing" };
    };

    return { mode: secret?.kind ?? "none", peerOf, allowsOrigin, signIn };
  });
