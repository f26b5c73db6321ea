import * as Effect from "effect/Effect";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { Activity } from "../../services/host/activity.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { Replicas } from "../../services/host/replicas.js";
import type { RequestHandler } from "./connections.js";
import type { Gatekeeper } from "./endpoints.js";
import { bearerOf } from "./gatekeeper.js";
import { jsonReply, send } from "./replies.js";

type Phase = "starting" | "started" | "draining";

/** OpenClaw's names for what keeps a gateway from being ready. */
const FAILING: Readonly<Record<Phase, ReadonlyArray<string>>> = {
  starting: ["startup-sidecars"],
  started: [],
  draining: ["gateway-draining"],
};

/** Anyone may ask. Only a local or signed-in caller is told more than yes or no. */
export const makeProbes = (
  gatekeeper: Gatekeeper,
): Effect.Effect<Record<"health" | "ready" | "startup", RequestHandler>, never, Activity | Lifecycle | Replicas> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const lifecycle = yield* Lifecycle;
    const replicas = yield* Replicas;
    const clock = yield* Effect.clock;
    const began = clock.unsafeCurrentTimeMillis();

    const failing = (phase: Phase): ReadonlyArray<string> => [
      ...FAILING[phase],
      ...(replicas.isUp() ? [] : ["storage"]),
    ];
    const probe =
      (
        isOk: (phase: Phase) => boolean,
        summary: (ok: boolean, phase: Phase) => object,
        details: (phase: Phase) => object,
      ): RequestHandler =>
      (request, response) => {
        const phase = activity.refusal() ? "draining" : lifecycle.isStarted() ? "started" : "starting";
        const bearer = bearerOf(request);
        const trusted = gatekeeper.peerOf(request).local || (bearer && gatekeeper.signIn(request, bearer).ok);
        const more = trusted ? { ...details(phase), uptimeMs: clock.unsafeCurrentTimeMillis() - began } : {};
        const ok = isOk(phase);
        send(response, jsonReply(ok ? 200 : 503, { ...summary(ok, phase), ...more }));
      };

    return {
      health: (_request, response) => send(response, jsonReply(200, { ok: true, status: "live" })),
      ready: probe(
        (phase) => failing(phase).length === 0,
        (ready) => ({ ready }),
        (phase) => ({ failing: failing(phase) }),
      ),
      // A restart would not bring the database back, so its absence does not count here.
      startup: probe(
        (phase) => phase === "started",
        (ok, status) => ({ ok, status }),
        (phase) => ({
          version: PLUGIN_API_VERSION,
          pendingReason: phase === "starting" ? FAILING[phase][0] : undefined,
        }),
      ),
    };
  });
