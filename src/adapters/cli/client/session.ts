import type { TLSSocket } from "node:tls";
import { WebSocket } from "ws";
import { PLUGIN_API_VERSION } from "../../../domain/contract/api.js";
import { getIn } from "../../../domain/data.js";
import { withoutQuery } from "../../../domain/gateway/paths.js";
import { plainLine } from "../../../domain/text.js";
import type { Invocation } from "../invocation.js";
import { GatewayRequestError, GatewayTransportError } from "./errors.js";
import { type ClientFlags, DEFAULT_TIMEOUT_MS } from "./options.js";
import { findTarget, type Target } from "./target.js";

export interface SessionOptions {
  /** What the client says it can do, such as `plugin-approvals`. */
  readonly caps?: ReadonlyArray<string>;
  /** Less than the default, `operator.admin`. */
  readonly scopes?: ReadonlyArray<string>;
  readonly onEvent?: (event: string, payload: unknown) => void;
}

interface Frame {
  readonly id?: string;
  readonly ok?: boolean;
  readonly event?: string;
  readonly seq?: number;
  readonly payload?: unknown;
  readonly error?: unknown;
}

const unreachable = (message: string, fix: string): GatewayTransportError =>
  new GatewayTransportError({ code: "gateway_unreachable", message: plainLine(message), fix });

const MAY_HAVE_RUN = "See its log. A call that was under way may have run.";

const digitsOf = (fingerprint = ""): string => fingerprint.replace(/^sha-?256|[:\s]/gi, "").toLowerCase();

/** One connection, in OpenClaw's protocol: it is the quickest to load, and its errors are the ones that scripts expect. */
export class Session {
  /** Resolves, with the reason, once the connection has ended. */
  readonly ended: Promise<GatewayTransportError>;
  readonly url: string;
  /** Set once the socket has closed. */
  closeCode: number | undefined;
  private readonly socket: WebSocket;
  private readonly waiting = new Map<string, (frame: Frame) => void>();
  /** Not hung on `ended`, which would hold on to every call of a connection that lasts for weeks. */
  private readonly rejections = new Map<string, (why: GatewayTransportError) => void>();
  private endedBy: GatewayTransportError | undefined;
  private serial = 0;
  private seq = 0;

  constructor(
    private readonly target: Target,
    private readonly timeoutMs: number,
    onEvent: SessionOptions["onEvent"],
  ) {
    const { url, fingerprint } = target;
    this.url = withoutQuery(url);
    this.socket = new WebSocket(url, fingerprint === undefined ? {} : { rejectUnauthorized: false });
    this.ended = new Promise((resolve) => {
      // The secret is sent only in answer to the challenge, and so never to a server that fails this check.
      this.socket.on("upgrade", ({ socket }) => {
        if (fingerprint === undefined) return;
        const shown = digitsOf((socket as TLSSocket).getPeerCertificate().fingerprint256);
        if (shown === digitsOf(fingerprint)) return;
        const message = `The certificate at ${this.url} is not the expected one: its SHA-256 fingerprint is ${shown}.`;
        resolve(unreachable(message, "If the gateway's certificate has changed, correct --tls-fingerprint."));
        this.socket.terminate();
      });
      this.socket.on("open", () =>
        this.socket.prependListener("error", ({ message }: Error) =>
          resolve(unreachable(`The connection to the gateway at ${this.url} failed: ${message}.`, MAY_HAVE_RUN)),
        ),
      );
      this.socket.on("error", ({ message }) => {
        const fix = /certificate/i.test(message)
          ? "Trust the gateway's certificate with --tls-fingerprint or NODE_EXTRA_CA_CERTS."
          : 'Start one with "chela gateway run", or correct --url or --port.';
        resolve(unreachable(`No gateway can be reached at ${this.url}: ${message}.`, fix));
      });
      this.socket.on("close", (code, reason) => {
        this.closeCode = code;
        const message = `The gateway at ${this.url} closed the connection (${`${code} ${reason}`.trim()}).`;
        resolve(unreachable(message, MAY_HAVE_RUN));
      });
      this.socket.on("message", (data) => {
        try {
          const frame = JSON.parse(String(data)) as Frame;
          this.waiting.get(frame.id ?? frame.event ?? "")?.(frame);
          if (frame.event) onEvent?.(frame.event, frame.payload);
          // What the command waits for may have been among those that were missed.
          if (onEvent && frame.seq && frame.seq !== ++this.seq)
            resolve(unreachable(`The gateway at ${this.url} has left out some events.`, "Run the command again."));
        } catch {
          resolve(unreachable(`What answers at ${this.url} is not a gateway.`, "Correct --url or --port."));
        }
      });
    });
    void this.ended.then((why) => {
      this.endedBy = why;
      for (const reject of this.rejections.values()) reject(why);
    });
  }

  /** Answers the gateway's challenge with `connect`, and gives its hello. */
  async greet(paramsFor: (challenge: unknown) => object): Promise<unknown> {
    const { payload } = await this.expect("connect.challenge", () => true);
    return this.call("connect", paramsFor(payload));
  }

  async signIn({ caps = [], scopes = ["operator.admin"] }: SessionOptions): Promise<void> {
    const { secret } = this.target;
    await this.greet(() => ({
      minProtocol: 4,
      maxProtocol: 4,
      client: { id: "cli", mode: "cli", displayName: "chela", version: PLUGIN_API_VERSION, platform: process.platform },
      role: "operator",
      scopes,
      caps,
      // The gateway's mode says which of the two it reads.
      auth: { token: secret, password: secret },
    }));
  }

  /** Gives the answer's payload. With `expectFinal`, one that only says "accepted" is passed over. */
  async call<A = unknown>(
    method: string,
    params: unknown = {},
    expectFinal = false,
    timeoutMs = this.timeoutMs,
  ): Promise<A> {
    const id = String(++this.serial);
    this.socket.send(JSON.stringify({ type: "req", id, method, params }));
    const answer = await this.expect(
      id,
      ({ ok, payload }) => !(expectFinal && ok && getIn(payload, ["status"]) === "accepted"),
      timeoutMs,
    );
    if (!answer.ok) throw GatewayRequestError.from(answer.error ?? getIn(answer.payload, ["error"]));
    return answer.payload as A;
  }

  /** Waits for the gateway to go down, for as long as for an answer. */
  async awaitEnd(): Promise<void> {
    await this.expect("shutdown", () => false).catch((why: GatewayTransportError) => {
      if (why.code === "gateway_timeout") throw why;
    });
  }

  close(): void {
    this.socket.close(1000);
  }

  /** Ends it at once, for a gateway that may not answer a close. */
  drop(): void {
    this.socket.terminate();
  }

  private expect(key: string, isLast: (frame: Frame) => boolean, timeoutMs = this.timeoutMs): Promise<Frame> {
    let timer: NodeJS.Timeout;
    return new Promise<Frame>((resolve, reject) => {
      const message = `The gateway at ${this.url} did not answer in ${timeoutMs} ms.`;
      const fix = "Raise --timeout. The call may still have run.";
      timer = setTimeout(reject, timeoutMs, new GatewayTransportError({ code: "gateway_timeout", message, fix }));
      this.waiting.set(key, (frame) => isLast(frame) && resolve(frame));
      if (this.endedBy) reject(this.endedBy);
      else this.rejections.set(key, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.waiting.delete(key);
      this.rejections.delete(key);
    });
  }
}

/** The caller closes it. */
export const signedIn = async (
  target: Target,
  timeoutMs: number | undefined,
  options: SessionOptions,
): Promise<Session> => {
  const session = new Session(target, timeoutMs ?? DEFAULT_TIMEOUT_MS, options.onEvent);
  await session.signIn(options).catch((thrown: unknown) => {
    session.close();
    throw thrown;
  });
  return session;
};

/** Finds the gateway, signs in as its admin, and stays connected while `use` runs. */
export const withGateway = async <A>(
  invocation: Invocation,
  flags: ClientFlags,
  use: (session: Session) => Promise<A>,
  options: SessionOptions = {},
): Promise<A> => {
  const session = await signedIn(await findTarget(invocation, flags), flags.timeout, options);
  try {
    return await use(session);
  } finally {
    session.close();
  }
};
