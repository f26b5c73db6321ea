import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import type { Prepared } from "../../../../domain/gateway/suspension.js";
import { plainLine } from "../../../../domain/text.js";
import { groupAt } from "../../../commander/tree.js";
import type { ResultOf } from "../../../rpc/client/promise.js";
import { callGateway, withGateway } from "../../client/call.js";
import { GatewayRequestError, GatewayTransportError } from "../../client/errors.js";
import { type ClientFlags, withClientOptions } from "../../client/options.js";
import type { Session } from "../../client/session.js";
import { CliError } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import { readJsonArgument } from "../../json-argument.js";

/** For commands that wait while the gateway drains and loads plugins. */
const DRAIN_TIMEOUT_MS = 120_000;

const POLL_MS = 250;

const seconds = (text: string): number => {
  if (!/^\d{1,6}(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Give a number of seconds, 0 or more.");
  return Number(text);
};

const healthLines = ({ plugins: { loaded, errors } }: ResultOf<"health">): ReadonlyArray<string> => [
  "Gateway: OK",
  `Plugins: ${loaded.join(", ") || "none"}`,
  ...errors.map(({ id, error }) => plainLine(`Failed: ${id}: ${error}`)),
];

/** Asks again under the same id, until the gateway is idle or the time is up. */
const suspend = async (session: Session, requestId: string, waitMs: number): Promise<Prepared> => {
  const deadline = Date.now() + waitMs;
  for (;;) {
    const answer = await session.call<Prepared>("gateway.suspend.prepare", { requestId });
    if (answer.status !== "busy" || Date.now() >= deadline) return answer;
    await sleep(Math.min(POLL_MS, deadline - Date.now()));
  }
};

/** The config is read again for each try, since a restart may be what moves the gateway. */
const untilServing = async (invocation: Invocation, flags: ClientFlags, deadline: number): Promise<void> => {
  for (;;) {
    try {
      return await callGateway(invocation, flags, "health");
    } catch (thrown) {
      const mayPass =
        thrown instanceof GatewayTransportError || (thrown instanceof GatewayRequestError && thrown.retryable);
      if (!mayPass || Date.now() >= deadline) throw thrown;
      await sleep(POLL_MS);
    }
  }
};

const restart = async (invocation: Invocation, flags: ClientFlags, waits: boolean): Promise<void> => {
  const { timeout = DRAIN_TIMEOUT_MS } = flags;
  const deadline = Date.now() + timeout;
  await withGateway(invocation, flags, async (session) => {
    await session.call("gateway.restart.request", { reason: "chela gateway restart" });
    if (waits) await session.awaitEnd();
  });
  if (waits) await untilServing(invocation, flags, deadline);
};

export const addClientCommands = (program: Command, invocation: Invocation): void => {
  const { terminal } = invocation;
  const gateway = groupAt(program, ["gateway"]);
  const command = (parent: Command, name: string, description: string, timeoutMs?: number): Command =>
    withClientOptions(parent.command(name).description(description), timeoutMs);
  const show = (json: unknown, ...lines: ReadonlyArray<string>): void =>
    terminal.wantsJson ? terminal.json(json) : terminal.print(...lines);

  command(gateway, "call", "Call a method of a running gateway, and print its answer")
    .argument("<method>")
    .option("--params <json>", "a JSON or JSON5 object, or - to read it from standard input")
    .option("--expect-final", 'pass over an answer whose status is "accepted"')
    .option("--expect-url <url>", "refuse to connect to any other address")
    .action(async (method: string, flags: ClientFlags & { params?: string; expectFinal?: boolean }) => {
      const params = await readJsonArgument("params", flags.params);
      const payload = await withGateway(invocation, flags, (session) =>
        session.call(method, params, flags.expectFinal),
      );
      show(payload ?? null, JSON.stringify(payload ?? null, undefined, 2));
    });

  for (const parent of [gateway, program]) {
    command(parent, "health", "Ask a running gateway how it is")
      .option("--verbose", "also print its address")
      .option("--wait <seconds>", "how long to wait for one that is starting", seconds, 0)
      .action(async (flags: ClientFlags & { verbose?: boolean; wait: number }) => {
        if (flags.wait > 0) await untilServing(invocation, flags, Date.now() + flags.wait * 1000);
        await withGateway(invocation, flags, async (session) => {
          const health = await session.call<ResultOf<"health">>("health");
          show(health, ...healthLines(health), ...(flags.verbose ? [`Address: ${session.url}`] : []));
        });
      });
  }

  command(gateway, "suspend", "Have an idle gateway take no work, so that its process can be frozen")
    .option("--request-id <id>", "the same id again renews the suspension")
    .option("--wait <seconds>", "how long to wait for it to be idle", seconds, 0)
    .action(async (flags: ClientFlags & { requestId?: string; wait: number }) => {
      const { requestId = `cli-${randomUUID().slice(0, 8)}`, wait } = flags;
      const answer = await withGateway(invocation, flags, (session) => suspend(session, requestId, wait * 1000));
      if (answer.status !== "busy") {
        const until = `Suspended until ${new Date(answer.expiresAtMs).toISOString()}.`;
        show({ ...answer, requestId }, until, `Resume with: chela gateway resume ${answer.suspensionId}`);
      } else if (terminal.wantsJson) {
        terminal.json({ ...answer, requestId });
        process.exitCode = 1;
      } else {
        const message = `The gateway is busy: ${answer.blockers.map((blocker) => blocker.message).join(", ")}.`;
        throw new CliError({ code: "gateway_busy", message, fix: "Try again, or give --wait more seconds." });
      }
    });

  command(gateway, "resume", "End a suspension")
    .argument("<suspensionId>")
    .action(async (suspensionId: string, flags: ClientFlags) => {
      const method = "gateway.suspend.resume";
      const answer = await callGateway<ResultOf<typeof method>>(invocation, flags, method, { suspensionId });
      show(answer, answer.resumed ? "Resumed." : "The gateway was not suspended.");
    });

  command(gateway, "restart", "Drain a running gateway, and wait until it serves again", DRAIN_TIMEOUT_MS)
    .option("--safe", "return as soon as the restart has begun")
    .action(async (flags: ClientFlags & { safe?: boolean }) => {
      await restart(invocation, flags, !flags.safe);
      const message = flags.safe ? "The gateway is draining, and will restart." : "The gateway has restarted.";
      show({ ok: true, result: flags.safe ? "scheduled" : "restarted", message }, message);
    });

  command(groupAt(program, ["plugins"]), "reload", "Load plugins afresh in a running gateway", DRAIN_TIMEOUT_MS)
    .argument("<ids...>")
    .option("--accept-capabilities", "accepted for OpenClaw's scripts; Chela asks for no consent")
    .action(async (ids: ReadonlyArray<string>, flags: ClientFlags) => {
      const plugins = ids.map((pluginId) => ({ pluginId }));
      const answer = await callGateway<ResultOf<"plugins.reload">>(invocation, flags, "plugins.reload", { plugins });
      const pending = answer.restartRequired ? ['Some changes to the config need "chela gateway restart".'] : [];
      show(answer, `Reloaded ${answer.pluginIds.join(", ")} (generation ${answer.runtime.generation}).`, ...pending);
    });
};
