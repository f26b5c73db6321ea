import type { IncomingMessage } from "node:http";
import * as Either from "effect/Either";
import type { Client, MethodRequest } from "../../domain/gateway/methods.js";
import { isDeclarable, MAX_COMMANDS } from "../../domain/nodes/wire.js";
import { type Gatekeeper, type SignIn, UNATTRIBUTED } from "../http/endpoints.js";
import type { OperationError } from "../rpc/operation-error.js";
import { invalidRequest, readParams, refusal } from "../rpc/refusals.js";
import { ConnectParams } from "./connect-params.js";
import { deviceFault } from "./device.js";

export const PROTOCOL = 4;

interface Handshake {
  readonly gatekeeper: Gatekeeper;
  readonly upgrade: IncomingMessage;
  readonly nonce: string;
  readonly now: number;
}

/** What a node that has signed in says of itself. */
export interface NodeGreeting {
  readonly role: "node";
  readonly nodeId: string;
  readonly client: ConnectParams["client"];
  readonly caps: ReadonlyArray<string>;
  readonly commands: ReadonlyArray<string>;
}

const refused = (
  message: string,
  fix: string,
  details: Record<string, unknown>,
  retryAfterMs?: number,
): OperationError => refusal("INVALID_REQUEST", { code: "sign_in_refused", message, fix }, { details, retryAfterMs });

const notSignedIn = (signIn: SignIn & { ok: false }, mode: Gatekeeper["mode"], signed: boolean): OperationError => {
  if (signIn.reason === "limited") {
    const details = { code: "AUTH_RATE_LIMITED", recommendedNextStep: "wait_then_retry" };
    const fix = `Try again in ${Math.ceil(signIn.retryAfterMs / 1000)} s.`;
    return refused("unauthorized: too many failed sign-ins from this address", fix, details, signIn.retryAfterMs);
  }
  if (signIn.reason === "unattributed")
    return refused("unauthorized: the client cannot be told", UNATTRIBUTED, { code: "AUTH_UNAUTHORIZED" });
  if (mode === "none") {
    const message = "unauthorized: with auth off, the gateway serves only this machine";
    return refused(message, "Connect to it by a loopback address.", { code: "AUTH_UNAUTHORIZED" });
  }
  const isMissing = signIn.reason === "missing";
  const message = `unauthorized: ${isMissing ? `no ${mode} was given` : `the ${mode} is not the gateway's`}`;
  const fix = `Give the gateway's ${mode}: on the command line, with --${mode}.`;
  if (isMissing && !signed) {
    const details = { code: "DEVICE_IDENTITY_REQUIRED" };
    return refusal("NOT_PAIRED", { code: "sign_in_refused", message, fix }, { details });
  }
  return refused(message, fix, {
    code: `AUTH_${mode}_${signIn.reason}`.toUpperCase(),
    canRetryWithDeviceToken: false,
    recommendedNextStep: isMissing ? "update_auth_configuration" : "update_auth_credentials",
  });
};

/** As in OpenClaw, a client that signs nothing gets its scopes only if it is a CLI or a backend, and no web page. */
const grantedScopes = (
  { device, client, scopes = [] }: ConnectParams,
  upgrade: IncomingMessage,
): ReadonlyArray<string> => {
  const isProgram = ["cli/cli", "gateway-client/backend"].includes(`${client.id}/${client.mode}`);
  return device || (isProgram && upgrade.headers.origin === undefined) ? scopes : [];
};

/** A node is known by its key, so it must have signed. It gets no scope, whatever it asks for. */
const asNode = ({
  device,
  client,
  caps = [],
  commands = [],
}: ConnectParams): Either.Either<NodeGreeting, OperationError> => {
  if (!device) {
    const problem = { message: "A node must sign in with a device key.", fix: "Sign this socket's challenge." };
    const details = { code: "DEVICE_IDENTITY_REQUIRED" };
    return Either.left(refusal("NOT_PAIRED", { code: "sign_in_refused", ...problem }, { details }));
  }
  if ([caps, commands].some((names) => names.length > MAX_COMMANDS || !names.every(isDeclarable))) {
    const message = `A node may declare ${MAX_COMMANDS} commands and as many caps, each of up to 128 visible ASCII characters.`;
    return Either.left(invalidRequest(message, "Declare fewer, or rename them."));
  }
  return Either.right({ role: "node", nodeId: device.id, client, caps, commands });
};

/** Judges a socket's first request. */
export const shakeHands = (
  { method, params: given }: MethodRequest,
  { gatekeeper, upgrade, nonce, now }: Handshake,
): Either.Either<Client["connect"] | NodeGreeting, OperationError> => {
  if (method !== "connect")
    return Either.left(invalidRequest("invalid handshake: the first request must be connect", "Send connect first."));
  return Either.flatMap(readParams(method, ConnectParams, given), (params): ReturnType<typeof shakeHands> => {
    const { auth, ...told } = params;
    if (params.minProtocol > PROTOCOL || params.maxProtocol < PROTOCOL) {
      const details = { code: "PROTOCOL_MISMATCH", expectedProtocol: PROTOCOL };
      return Either.left(refused("protocol mismatch", `Use a client that speaks protocol ${PROTOCOL}.`, details));
    }
    const fault = deviceFault(params, nonce, now);
    if (fault) {
      const [message, code, reason] = fault;
      return Either.left(refused(message, "Sign this socket's challenge.", { code: `DEVICE_AUTH_${code}`, reason }));
    }
    // Either field may carry the secret. If both are there, the gateway's mode chooses.
    const secret = gatekeeper.mode === "password" ? auth?.password || auth?.token : auth?.token || auth?.password;
    const signIn = gatekeeper.signIn(upgrade, secret || undefined);
    if (!signIn.ok) return Either.left(notSignedIn(signIn, gatekeeper.mode, params.device !== undefined));
    if (params.role === "node") return asNode(params);
    return Either.right({ ...told, role: "operator", scopes: grantedScopes(params, upgrade) });
  });
};
