import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { getIn, sameData } from "../../domain/data.js";
import { refused } from "../../domain/nodes/errors.js";
import { REPLACED, reconnectDelay } from "../../domain/nodes/wire.js";
import type { Registry } from "../../domain/registrations/registry.js";
import { counted, messageOf, plainLine } from "../../domain/text.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";
import { GatewayRequestError } from "../cli/client/errors.js";
import { Session } from "../cli/client/session.js";
import type { Target } from "../cli/client/target.js";
import { TICK_MS } from "../gateway/limits.js";
import { Calls } from "./calls.js";
import { type Offering, openCommands } from "./commands.js";
import { type Identity, identityIn } from "./identity.js";

const ANSWER_MS = 60_000;

/** A gateway sends a tick at intervals, so one that has been silent for this many is gone. */
const SILENT_TICKS = 3;

/** A connection that ends sooner counts as a failure, so that a gateway that drops every node is not hammered. */
const STABLE_MS = 10_000;

const PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: "macos", win32: "windows" };

interface NodeOptions {
  readonly target: Target;
  readonly displayName?: string | undefined;
}

const connectParams = (
  { target: { secret }, displayName }: NodeOptions,
  { deviceId: id, publicKey, sign }: Identity,
  { caps, commands }: Offering,
  challenge: unknown,
): object => {
  const platform = PLATFORMS[process.platform] ?? process.platform;
  const client = { id: "node-host", mode: "node", displayName, version: PLUGIN_API_VERSION, platform };
  // The gateway's own time, so that a node whose clock is off can still sign in.
  const [nonce, signedAt] = [getIn(challenge, ["nonce"]), getIn(challenge, ["ts"]) ?? Date.now()];
  const signature = sign(
    ["v3", id, client.id, client.mode, "node", "", signedAt, secret, nonce, platform, ""].join("|"),
  );
  return {
    ...{ minProtocol: 4, maxProtocol: 4, role: "node", scopes: [], client, caps, commands },
    auth: { token: secret, password: secret },
    device: { id, publicKey, signature, signedAt, nonce },
  };
};

/** Trying again cannot mend a wrong secret, and would only get this address locked out. */
const isFinal = (thrown: unknown): thrown is GatewayRequestError =>
  thrown instanceof GatewayRequestError && thrown.code === "INVALID_REQUEST" && !thrown.retryable;

/** Serves the node commands of `registry` to a gateway until it is interrupted, and connects again after each loss. */
export const runNodeHost = (registry: Registry, given: NodeOptions) =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const { stateDir, machineName } = yield* Environment;
    const clock = yield* Effect.clock;
    const options = { ...given, displayName: given.displayName ?? machineName };
    const identity = yield* identityIn(stateDir);
    const say = (message: string, level: "info" | "warn" = "info"): void =>
      reporter.log({ level, source: "node", message: plainLine(message) });

    let failures = 0;
    let review = (): void => {};
    const commands = yield* openCommands(registry, () => review());

    /** One connection. It ends well only if the node has something new to declare, and else fails with the reason. */
    const connection = Effect.gen(function* () {
      const declared = commands.offering();
      const outdated = yield* Effect.makeLatch();
      let heardAt = clock.unsafeCurrentTimeMillis();
      // Commands are declared in `connect` alone, so a change takes a new connection, once no call would be lost to it.
      let mayHaveChanged = false;
      const redeclare = (): void => {
        if (!mayHaveChanged || !calls.isIdle) return;
        mayHaveChanged = false;
        if (!sameData(commands.offering(), declared)) outdated.unsafeOpen();
      };
      review = () => {
        mayHaveChanged = true;
        queueMicrotask(redeclare);
      };
      const calls: Calls = new Calls(commands, (method, params) => session.call(method, params), redeclare);
      const hear = (event: string, payload: unknown): void => {
        heardAt = clock.unsafeCurrentTimeMillis();
        if (event === "node.pair.resolved") say(`Its pairing was ${getIn(payload, ["decision"])}.`);
        calls.hear(event, payload);
      };
      const session: Session = yield* Effect.acquireRelease(
        Effect.sync(() => new Session(options.target, ANSWER_MS, hear)),
        (open) => Effect.sync(() => open.drop()),
      );
      const ask = <A>(request: () => Promise<A>) => Effect.tryPromise({ try: request, catch: (thrown) => thrown });

      const hello = yield* ask(() =>
        session.greet((challenge) => connectParams(options, identity, declared, challenge)),
      );
      const connectedAt = clock.unsafeCurrentTimeMillis();
      yield* Effect.addFinalizer(() =>
        Effect.suspend(() => {
          if (clock.unsafeCurrentTimeMillis() - connectedAt >= STABLE_MS) failures = 0;
          calls.abortAll();
          session.drop();
          return Effect.flatMap(Effect.forkDaemon(commands.disconnected), (cleaning) => cleaning.await);
        }),
      );
      yield* ask(() => session.call("node.pluginTools.update", { tools: declared.tools })).pipe(
        Effect.catchIf(
          (thrown) => thrown instanceof GatewayRequestError,
          (thrown) => Effect.sync(() => say(`The gateway took no tools: ${messageOf(thrown)}`, "warn")),
        ),
      );
      const offered = `${counted(declared.commands.length, "command")} and ${counted(declared.tools.length, "tool")}`;
      say(`Connected to ${session.url} as ${identity.deviceId}, with ${offered}.`);

      const silentMs = SILENT_TICKS * (Number(getIn(hello, ["policy", "tickIntervalMs"])) || TICK_MS);
      const silence = Effect.gen(function* () {
        for (let left = silentMs; left > 0; left = heardAt + silentMs - clock.unsafeCurrentTimeMillis()) {
          yield* Effect.sleep(left);
        }
        return new Error(`The gateway has been silent for ${silentMs / 1000} s.`);
      });
      const lost = Effect.race(
        Effect.promise(() => session.ended),
        silence,
      );
      const why = yield* Effect.race(lost, Effect.as(outdated.await, undefined));
      if (why) return yield* Effect.fail(session.closeCode === REPLACED ? REPLACED : why);
    }).pipe(Effect.scoped);

    for (; ; failures++) {
      const why = yield* Effect.merge(connection);
      if (isFinal(why)) return yield* why;
      if (why === REPLACED) {
        const fix = "Stop the other, or give this one its own CHELA_STATE_DIR.";
        return yield* refused("node_identity_invalid", "Another process has connected with this node's key.", fix);
      }
      const asked = why instanceof GatewayRequestError ? Number(why.retryAfterMs) || 0 : 0;
      const wait = Math.max(asked, reconnectDelay(failures, yield* Random.next));
      if (why) say(`${messageOf(why)} Trying again in ${(wait / 1000).toFixed(1)} s.`, "warn");
      else say("Its commands have changed, so it connects again.");
      yield* Effect.sleep(wait);
    }
  });
