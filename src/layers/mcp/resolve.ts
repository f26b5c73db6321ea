import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { copyData } from "../../domain/data.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { checkAddress } from "../../domain/mcp/address.js";
import { McpError, withdrawn } from "../../domain/mcp/errors.js";
import type { Requester } from "../../domain/mcp/requester.js";
import type { LiveRoute } from "../../domain/mcp/routes.js";
import type { Address } from "../../domain/mcp/server.js";
import { labelOf } from "../../domain/registrations/judge.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";

export const RESOLVE_MS = 10_000;

type Ask = (
  route: LiveRoute & { kind: "scoped" },
  requester: Requester,
  isCurrent: () => boolean,
) => Effect.Effect<Address | undefined, McpError>;

/** Asks a plugin for one requester's address. It is interrupted if a reload replaces the resolver before it is asked. */
export const makeAsk: Effect.Effect<Ask, never, Activity | Plugins | Reporter> = Effect.gen(function* () {
  const activity = yield* Activity;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;

  return ({ server, resolver: { owner, method, names, args } }, requester, isCurrent) => {
    /** The cause goes to the log alone, since a resolver's error may hold a secret that the host has not met. */
    const failed = (code: Problem["code"], what: string, fix: string, thrown?: unknown): McpError => {
      const fault = thrown === undefined ? undefined : owner.explain(thrown);
      const message = `It ${what}${fault ? `: ${fault.message}` : "."}`;
      const problem = { code, message, fix, location: fault?.location };
      reporter.incident(about(owner, "error", problem, labelOf(method, names)), fault?.stack);
      const told = `The resolver of the MCP server "${server.name}" ${what}.`;
      return new McpError({ code, message: told, fix, serverName: server.name });
    };

    const call = Effect.tryPromise({
      try: async (): Promise<Either.Either<Address | undefined, string>> => {
        const answer: unknown = await owner.launch(() => args[0].resolve(copyData(requester)));
        return answer === null || answer === undefined ? Either.right(undefined) : checkAddress(answer);
      },
      catch: (thrown) => failed("mcp_resolver_failed", "failed", "See the host's log, and mend the plugin.", thrown),
    });
    // Its services, which it may keep its credentials in, are stopped during a hand-over.
    const ready = Effect.suspend(() => plugins.handover(owner.id) ?? Effect.void);

    return ready.pipe(
      Effect.flatMap(() => (isCurrent() ? activity.using(owner.generation, call) : Effect.interrupt)),
      Effect.catchTag("HostUnavailable", () => withdrawn(server)),
      Effect.timeoutFail({
        duration: RESOLVE_MS,
        onTimeout: () => failed("mcp_resolver_failed", "did not answer in 10 s", "Make it answer sooner."),
      }),
      Effect.flatMap(
        Either.mapLeft((reason) =>
          failed(
            "mcp_address_invalid",
            `gave an answer that cannot be used (${reason})`,
            "Return { url, headers } or null.",
          ),
        ),
      ),
    );
  };
});

/** Tells whether credentials have changed, and nothing more: its key cannot be exported, and dies with the host. */
export const makeFingerprint = (): ((address: Address) => Effect.Effect<string>) => {
  let key: ReturnType<typeof newKey> | undefined;
  return ({ url, headers }) =>
    Effect.promise(async () => {
      key ??= newKey();
      const sorted = Object.entries(headers)
        .map(([name, value]) => `${name.toLowerCase()}:${value}`)
        .sort();
      const digest = await crypto.subtle.sign(
        "HMAC",
        await key,
        new TextEncoder().encode(JSON.stringify([url, sorted])),
      );
      return new Uint32Array(digest).join();
    });
};

const newKey = () => crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
