import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as FiberId from "effect/FiberId";
import * as Layer from "effect/Layer";
import type { GatewayRequestContext, GatewayRequestHandlerOptions } from "../../domain/contract/methods.js";
import { copyData, getIn, mapStrings } from "../../domain/data.js";
import { about, type Location } from "../../domain/diagnostics/diagnostic.js";
import { GatewayError, HostUnavailable } from "../../domain/errors.js";
import { scopeOfBroadcast } from "../../domain/gateway/events.js";
import { type Answer, jsonCopy, scopeOfMethod } from "../../domain/gateway/methods.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { messageOf } from "../../domain/text.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { type MethodCall, type PluginMethod, PluginMethods } from "../../services/gateway/plugin-methods.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { type Outcome, Telemetry } from "../../services/host/telemetry.js";
import { Plugins } from "../../services/plugins/plugins.js";

/** How long a call is kept that nothing may ever end: its handler returned without an answer, or its caller has gone. */
const LINGER_MS = 300_000;

const isWebchatConnect = (connect: unknown): boolean =>
  getIn(connect, ["client", "mode"]) === "webchat" || getIn(connect, ["client", "id"]) === "webchat-ui";

/** An `Error` has no message once it is JSON. */
const asErrorShape = (error: unknown): unknown =>
  error instanceof Error ? { code: "UNAVAILABLE", ...error, message: error.message } : error;

export const pluginMethodsLayer: Layer.Layer<
  PluginMethods,
  never,
  Activity | GatewayEvents | HostConfig | Plugins | Reporter | Telemetry
> = Layer.effect(
  PluginMethods,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const events = yield* GatewayEvents;
    const plugins = yield* Plugins;
    const reporter = yield* Reporter;
    const telemetry = yield* Telemetry;

    const contextFor = (owner: Owner): GatewayRequestContext => {
      const publish = (event: string, payload: unknown, connIds?: ReadonlySet<string>): void => {
        const scope = scopeOfBroadcast(event);
        if (scope) events.publish({ event, payload: jsonCopy(payload), scope, connIds });
        else {
          const message = `The event "${event}" was sent to nobody: a plugin may not use that name.`;
          reporter.report(
            about(owner, "warn", { code: "event_dropped", message, fix: `Name it plugin.${owner.id}.*.` }),
          );
        }
      };
      return {
        broadcast: (event, payload) => publish(event, payload),
        broadcastToConnIds: (event, payload, connIds) => publish(event, payload, new Set(connIds)),
        getRuntimeConfig: () => config.current(),
        logGateway: reporter.loggerFor(owner.id),
      };
    };

    const start = (
      { owner, args: [, handler] }: Registration<"registerGatewayMethod">,
      { client, request, onFurtherAnswer }: MethodCall,
    ): ReturnType<PluginMethod["start"]> => {
      const first = Deferred.unsafeMake<Answer, GatewayError | HostUnavailable>(FiberId.none);
      const controller = new AbortController();
      let endSpan = telemetry.begin("method", owner.id, request.method);
      let outcome: Outcome | undefined;
      let running = true;
      let cutShort = false;

      const end = (): void => {
        linger.stop();
        release();
        endSpan?.(outcome ?? "aborted");
        endSpan = undefined;
      };
      /** Only the first conclusion counts. */
      const conclude = (how: Outcome, result: ReturnType<PluginMethod["start"]>): void => {
        outcome ??= how;
        if (!running) end();
        Deferred.unsafeDone(first, result);
      };
      const abort = (reason?: Error): void => owner.enter(() => controller.abort(reason));
      const cut = (why: GatewayError | HostUnavailable): void => {
        running = false;
        cutShort = true;
        conclude("aborted", why);
        abort(why);
      };
      const fault = (message: string, location?: Location, stack?: string): GatewayError => {
        const problem = { code: "method_failed", fix: `Mend the plugin "${owner.id}".` } as const;
        const registration = `registerGatewayMethod(${request.method})`;
        reporter.incident(about(owner, "error", { ...problem, message, location }, registration), stack);
        return new GatewayError({ ...problem, message: reporter.redact(message) });
      };
      const release = activity.hold("request", owner.generation, cut);
      const linger = activity.watch((why) => {
        if (why === "closed") cut(new HostUnavailable("host_closed"));
        else cut(fault(running ? "It ran on long after its caller had gone." : "It returned, and never answered."));
      });

      const respond: GatewayRequestHandlerOptions["respond"] = (ok, payload, error) => {
        if (cutShort) return;
        let answer: Answer;
        try {
          answer = { ok: Boolean(ok), payload: jsonCopy(payload), error: jsonCopy(asErrorShape(error)) };
          // A refusal often quotes what a failed request said, in either field.
          if (!ok) answer = mapStrings(answer, reporter.redact);
        } catch (thrown) {
          conclude("error", fault(`The answer cannot be written as JSON: ${messageOf(thrown)}`));
          return;
        }
        if (outcome) onFurtherAnswer?.(answer);
        else conclude(ok ? "ok" : "error", Effect.succeed(answer));
      };
      const returned = (value: unknown): void => {
        running = false;
        if (outcome) end();
        else if (value === undefined) linger.start(LINGER_MS);
        else respond(true, value);
      };
      const threw = (thrown: unknown): void => {
        running = false;
        if (controller.signal.aborted) end();
        else {
          const { message, location, stack } = owner.explain(thrown);
          conclude("error", fault(thrown instanceof Error ? `${thrown.name}: ${message}` : message, location, stack));
        }
      };

      const options: GatewayRequestHandlerOptions = {
        req: { type: "req", ...request },
        params: request.params ?? {},
        // A copy, so that a handler cannot change what the connection may do.
        client: copyData(client),
        isWebchatConnect,
        respond,
        context: contextFor(owner),
        signal: controller.signal,
      };
      new Promise((resolve) => resolve(owner.enter(() => handler(options)))).then(returned, threw);

      return Effect.onInterrupt(Deferred.await(first), () =>
        Effect.sync(() => {
          if (outcome) return;
          conclude("aborted", Effect.interrupt);
          if (running) linger.start(LINGER_MS);
          abort();
        }),
      );
    };

    const all = () => registered(plugins.current().registry, "registerGatewayMethod");
    return {
      names: () => all().flatMap(({ names }) => names),
      find: (name) => {
        const found = all().find(({ names }) => names.includes(name));
        return (
          found && {
            pluginId: found.owner.id,
            scope: scopeOfMethod(name, found.args[2]?.scope),
            start: (call) => start(found, call),
          }
        );
      },
    };
  }),
);
