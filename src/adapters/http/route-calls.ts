/** Calls into a plugin's handlers. Every request to a plugin passes here, so this is plain code. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import * as Effect from "effect/Effect";
import { about } from "../../domain/diagnostics/diagnostic.js";
import type { HostUnavailable } from "../../domain/errors.js";
import type { RunOrigin } from "../../domain/plugins/owner.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { type Outcome, Telemetry } from "../../services/host/telemetry.js";
import { isEventStream, limitUnread } from "./messages.js";
import { sendInstead, statusReply, unavailable } from "./replies.js";
import type { Target } from "./route-table.js";

/** Each tells whether the request is dealt with, and never rejects. */
export interface RouteCalls {
  request(target: Target, request: IncomingMessage, response: ServerResponse, origin?: RunOrigin): Promise<boolean>;
  upgrade(target: Target, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<boolean>;
}

const outcomeOf = ({ statusCode, writableEnded }: ServerResponse): Outcome =>
  statusCode >= 500 ? "error" : writableEnded ? "ok" : "aborted";

export const makeRouteCalls: Effect.Effect<RouteCalls, never, Activity | Reporter | Telemetry> = Effect.gen(
  function* () {
    const activity = yield* Activity;
    const reporter = yield* Reporter;
    const telemetry = yield* Telemetry;

    const blame = ({ owner, path }: Target, thrown: unknown): void => {
      const { message, location, stack } = owner.explain(thrown);
      const problem = {
        message: `Its HTTP handler for ${path} failed: ${message}`,
        fix: "Correct the plugin.",
        location,
      };
      reporter.incident(about(owner, "error", { code: "route_failed", ...problem }), stack);
    };

    return {
      // The generation is held until the handler has settled and the response has ended, whichever is later.
      request: async (target, request, response, origin) => {
        const { owner, path, route } = target;
        const timed = telemetry.begin("route", owner.id, path);
        let outcome: Outcome = "ok";
        const onError = (thrown: unknown): void => {
          outcome = "error";
          blame(target, thrown);
        };
        const cut = (why: HostUnavailable): void => {
          outcome = "aborted";
          sendInstead(response, unavailable(why));
        };
        let release = activity.hold("request", owner.generation, cut);
        // A second `end` is an event, which would end the process if nobody listened.
        response.on("error", onError);

        let passed = false;
        try {
          const answer = await owner.enter(() => route.handler(request, response), origin);
          passed = answer === false && !response.headersSent && !response.destroyed;
        } catch (thrown) {
          onError(thrown);
          sendInstead(response, statusReply(500));
        }

        const finish = (): void => {
          release();
          timed?.(outcome === "ok" && !passed ? outcomeOf(response) : outcome);
        };
        if (passed) response.off("error", onError);
        if (passed || response.destroyed) finish();
        else response.on("close", finish);
        if (!response.writableEnded && !response.destroyed && isEventStream(response)) {
          // A drain treats it as it does a socket.
          release();
          release = activity.hold("socket", owner.generation, () => response.end());
        }
        return !passed;
      },

      // A socket that a plugin takes is its own, but ends with its generation.
      upgrade: async (target, request, socket, head) => {
        const { owner, path, route } = target;
        if (!route.handleUpgrade) return false;
        const timed = telemetry.begin("route", owner.id, path);
        const cut = (): void => void socket.destroy();
        const release = activity.hold("request", owner.generation, cut);
        const liftLimit = limitUnread(socket);
        try {
          const taken = (await owner.enter(() => route.handleUpgrade?.(request, socket, head))) !== false;
          if (taken && !socket.destroyed) socket.on("close", activity.hold("socket", owner.generation, cut));
          if (!taken) liftLimit();
          timed?.("ok");
          return taken;
        } catch (thrown) {
          blame(target, thrown);
          timed?.("error");
          cut();
          return true;
        } finally {
          release();
        }
      },
    };
  },
);
