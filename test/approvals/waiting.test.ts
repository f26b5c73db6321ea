import { describe, expect, it } from "@effect/vitest";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { MAX_PENDING } from "../../src/domain/approvals/pending.js";
import { GatewayEvents } from "../../src/services/gateway/gateway-events.js";
import { Approvals } from "../../src/services/plugins/approvals.js";
import { openHost } from "../hooks/support.js";
import { guarded, mailbox, manualApprover, QUESTION } from "./support.js";

const APPROVER = { scopes: ["operator.approvals"], caps: ["plugin-approvals"] };

/** A host on the test's clock, with one client. `asking` starts a call, and waits until the client hears of it. */
const open = (request = {}, { client = APPROVER, approver = undefined as unknown } = {}) =>
  Effect.gen(function* () {
    const lab = guarded(request);
    const host = yield* openHost(lab.plugins, {}, { tools: lab.tools, approver });
    const { put, next } = mailbox();
    Context.get(host.services, GatewayEvents).subscribe({ connId: "c", ...client, send: put });
    const event = Effect.promise(next);
    const asking = Effect.gen(function* () {
      const call = yield* Effect.fork(host.tools.invoke("deploy"));
      return { id: (yield* event).payload.id, call: Fiber.join(call), error: Effect.flip(Fiber.join(call)) };
    });
    return { ...lab, ...host, approvals: Context.get(host.services, Approvals), event, asking };
  });

const codeOf = (work: Effect.Effect<unknown, { code: string }>) => Effect.map(Effect.flip(work), ({ code }) => code);

describe("a request", () => {
  it.scoped.each([
    [{}, 120_000],
    [{ timeoutMs: 5_000, timeoutBehavior: "allow" }, 5_000],
    [{ timeoutMs: 9e9 }, 600_000],
    [{ timeoutMs: -1 }, 120_000],
  ] as const)("with %j blocks the call at its deadline", ([request, ms]) =>
    Effect.gen(function* () {
      const { approvals, asking, event, heard, execute } = yield* open({ ...request, timeoutReason: "Too slow." });
      const { id, error } = yield* asking;
      yield* TestClock.adjust(ms - 1);
      expect(yield* approvals.list).toHaveLength(1);
      yield* TestClock.adjust(1);
      expect(yield* error).toMatchObject({ code: "tool_approval_timeout", message: "Too slow." });
      expect((yield* event).payload).toMatchObject({ id, decision: "deny", resolvedBy: null, ts: ms });
      expect(yield* codeOf(approvals.resolve(id, "allow-once", "late"))).toBe("approval_settled");
      expect(heard).toEqual(["timeout"]);
      expect(execute).not.toHaveBeenCalled();
    }),
  );

  it.scoped.each([
    { scopes: ["operator.write"], caps: ["plugin-approvals"] },
    { scopes: ["operator.admin"], caps: [] },
  ])("does not wait for a client with %j", (client) =>
    Effect.gen(function* () {
      const { tools, heard } = yield* open({}, { client });
      expect(yield* codeOf(tools.invoke("deploy"))).toBe("tool_approval_required");
      expect(heard).toEqual(["cancelled"]);
    }),
  );

  it.scoped("keeps waiting after a decision that it does not offer, and ends once", () =>
    Effect.gen(function* () {
      const { approvals, asking, heard } = yield* open({ allowedDecisions: ["allow-once"] });
      const { id, call } = yield* asking;
      expect(yield* Effect.flip(approvals.resolve(id, "allow-always", "a"))).toMatchObject({
        code: "approval_decision_invalid",
        allowedDecisions: ["allow-once", "deny"],
      });
      yield* approvals.resolve(id, "allow-once", "a");
      yield* approvals.resolve(id, "allow-once", "b");
      expect(yield* codeOf(approvals.resolve(id, "deny", "c"))).toBe("approval_settled");
      yield* call;
      yield* TestClock.adjust("10 minutes");
      expect((yield* approvals.wait(id)).outcome).toBe("allow-once");
      expect(heard).toEqual(["allow-once"]);
    }),
  );

  it.scoped("is found by the start of its id, but not by what all ids share", () =>
    Effect.gen(function* () {
      const { approvals, asking } = yield* open();
      const { id, call } = yield* asking;
      for (const vague of ["", "plugin:", "plugin:z"]) {
        expect(yield* codeOf(approvals.resolve(vague, "allow-once", "a"))).toBe("approval_not_found");
      }
      yield* approvals.resolve(id.slice(0, 12), "allow-once", "a");
      yield* call;
    }),
  );

  it.scoped("that a client decides is taken from the application's approver", () =>
    Effect.gen(function* () {
      const { approver, next } = manualApprover();
      const { approvals, asking } = yield* open({}, { approver });
      const { id, error } = yield* asking;
      const { signal, answer } = yield* Effect.promise(next);
      yield* approvals.resolve(id, "deny", "client");
      answer("allow-once");
      expect(signal.aborted).toBe(true);
      expect((yield* error).code).toBe("tool_approval_denied");
    }),
  );

  it.scoped("is refused past the limit, until another has ended", () =>
    Effect.gen(function* () {
      const { approvals, tools, heard } = yield* open();
      const [first] = yield* Effect.replicateEffect(approvals.open(QUESTION), MAX_PENDING);
      expect(yield* codeOf(tools.invoke("deploy"))).toBe("approval_limit");
      expect(heard).toEqual(["cancelled"]);
      expect(yield* codeOf(approvals.resolve(first?.pending.id.slice(0, 8) ?? "", "deny", "a"))).toBe(
        "approval_not_found",
      );
      yield* first?.withdraw ?? Effect.void;
      expect((yield* approvals.open(QUESTION)).delivered).toBe(true);
    }),
  );
});

describe("while the host drains", () => {
  it.scoped("a waiting call can still be allowed, and runs", () =>
    Effect.gen(function* () {
      const { activity, approvals, asking, close } = yield* open();
      const { id, call } = yield* asking;
      yield* activity.beginClosing;
      const closing = yield* Effect.fork(close);
      yield* TestClock.adjust("9 seconds");
      yield* approvals.resolve(id, "allow-once", "a");
      expect((yield* call).content).toHaveLength(1);
      yield* Fiber.join(closing);
    }),
  );

  it.scoped("what is unanswered at the deadline is cancelled", () =>
    Effect.gen(function* () {
      const { approvals, asking, close, heard } = yield* open();
      const { error } = yield* asking;
      const { settled } = yield* approvals.open(QUESTION);
      const closing = yield* Effect.fork(close);
      yield* TestClock.adjust("10 seconds");
      expect((yield* error).code).toBe("host_closed");
      expect((yield* settled).outcome).toBe("closed");
      yield* Fiber.join(closing);
      expect(heard).toEqual(["cancelled"]);
      expect(yield* approvals.list).toEqual([]);
    }),
  );

  it.scoped("an onResolution that hangs holds up neither the call nor, for long, the closing", () =>
    Effect.gen(function* () {
      const onResolution = () => new Promise(() => {});
      const { tools, close } = yield* open({ onResolution }, { approver: () => "allow-always" });
      yield* tools.invoke("deploy");
      const closing = yield* Effect.fork(close);
      yield* TestClock.adjust("1 second");
      expect(closing.unsafePoll()).toBeNull();
      yield* TestClock.adjust("1 second");
      yield* Fiber.join(closing);
    }),
  );
});

it.scoped("a question does not outlive the generation that asked it", () =>
  Effect.gen(function* () {
    const { activity, approvals, asking, live, heard } = yield* open();
    const { error } = yield* asking;
    const guard = live().registry.get("on")?.[0]?.owner.generation as symbol;
    yield* Effect.fork(activity.retire(guard));
    yield* TestClock.adjust("10 seconds");
    expect((yield* error).code).toBe("plugin_unloaded");
    expect(heard).toEqual(["cancelled"]);
    expect(yield* approvals.list).toEqual([]);
  }),
);
