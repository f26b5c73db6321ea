import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { EVENT, scripted } from "./support.js";

const decide = (hook: string, answers: unknown[], event?: object) =>
  Effect.flatMap(scripted(hook), (host) =>
    host.run(
      answers.map((answer) => () => answer),
      event,
    ),
  );

it.scoped("gives each handler a context of its own", () =>
  Effect.gen(function* () {
    const host = yield* scripted("before_tool_call");
    const context = { toolName: "read", sessionKey: "mine" };
    let seen;
    yield* host.run(
      [
        (_event, ctx) => {
          ctx.sessionKey = "forged";
        },
        (_event, ctx) => {
          seen = { ...ctx };
        },
      ],
      EVENT,
      context,
    );
    expect(seen).toEqual({ toolName: "read", sessionKey: "mine", abortSignal: expect.any(AbortSignal) });
    expect(context.sessionKey).toBe("mine");
  }),
);

describe("before_tool_call", () => {
  it.scoped("lets no handler change the call by writing to its event", () =>
    Effect.gen(function* () {
      const host = yield* scripted("before_tool_call");
      const make = () => ({ toolName: "read", params: { file: { path: "a" } }, derivedPaths: ["a"] });
      const event = make();
      let seen;
      const meddle = (own) => {
        own.params.file.path = "b";
        own.derivedPaths.pop();
      };
      yield* host.run(
        [
          meddle,
          (own) => {
            seen = own;
          },
        ],
        event,
      );
      expect([seen, event]).toEqual([make(), make()]);
    }),
  );

  it.scoped("puts the asking plugin's id on an approval request", () =>
    Effect.map(decide("before_tool_call", [{ requireApproval: { title: "t", pluginId: "forged" } }]), ({ result }) =>
      expect(result.requireApproval).toEqual({ title: "t", pluginId: "p0" }),
    ),
  );

  it.scoped.each([["text"], [["a"]], [0]])("fails closed on params of %j", ([params]) =>
    Effect.map(Effect.flip(decide("before_tool_call", [{ params }])), (error) =>
      expect(error.code).toBe("hook_failed"),
    ),
  );
});

it.scoped.each([
  null,
  true,
  "pass",
  {},
  { outcome: "allow" },
  { outcome: "pass", reason: "extra" },
  { outcome: "block" },
  { outcome: "block", reason: " " },
  { outcome: "block", reason: "r", extra: 1 },
  { outcome: "block", reason: "r", metadata: [] },
])("blocks a run on %j, which is not exactly a verdict", (answer) =>
  Effect.map(decide("before_agent_run", [answer, { outcome: "pass" }]), (decision) =>
    expect(decision).toEqual({
      result: { outcome: "block", reason: expect.stringContaining("neither") },
      endedBy: "p0",
    }),
  ),
);

it.scoped("stops an install whose findings are not a list", () =>
  Effect.map(Effect.flip(decide("before_install", [{ findings: "bad" }])), (error) =>
    expect(error.code).toBe("hook_failed"),
  ),
);

it.scoped.each([
  [["*"], ["a", "b"], ["a", "b"]],
  [["web_search", "read"], ["web_*"], ["web_search"]],
  [["a.b"], ["axb"], []],
  [["read"], "read", []],
  [["read", 3], ["read"], []],
])("narrows toolsAllow, and never widens it: %j", ([one, two, both]) =>
  Effect.map(decide("before_prompt_build", [{ toolsAllow: one }, { toolsAllow: two }]), ({ result }) =>
    expect(result.toolsAllow).toEqual(both),
  ),
);

describe("trust in a reply's local media", () => {
  const trusted = { payload: { mediaUrl: "/a.png", trustedLocalMedia: true } };

  it.scoped("is hidden from handlers, and lasts while the media stay the same", () =>
    Effect.gen(function* () {
      const seen: unknown[] = [];
      const caption = ({ payload }) => {
        seen.push(payload.trustedLocalMedia);
        return { payload: { ...payload, text: "caption" } };
      };
      const { result } = yield* (yield* scripted("reply_payload_sending")).run([caption, caption], trusted);
      expect(seen).toEqual([undefined, undefined]);
      expect(result.payload).toEqual({ ...trusted.payload, text: "caption" });
    }),
  );

  it.scoped.each([
    [trusted, { mediaUrl: "/b.png" }],
    [trusted, { mediaUrl: "/a.png", mediaUrls: ["/b.png"] }],
    [{ payload: { mediaUrl: "/a.png" } }, { mediaUrl: "/a.png" }],
  ])("cannot be granted by a handler: %j", ([event, payload]) =>
    Effect.map(
      decide("reply_payload_sending", [{ payload: { ...payload, trustedLocalMedia: true } }], event),
      ({ result }) => expect(result.payload).toEqual(payload),
    ),
  );
});

it.scoped("keeps each skill evaluator's result, and gives each its own copy of the proposal", () =>
  Effect.gen(function* () {
    const host = yield* scripted("skill_proposal_evaluate");
    const { answers } = yield* host.run(
      [
        ({ proposal }) => {
          proposal.name = "changed";
        },
        ({ proposal }) => ({ summary: proposal.name }),
      ],
      { proposal: { name: "draft" } },
    );
    expect(answers[1]).toEqual({ pluginId: "p1", status: "completed", result: { summary: "draft" } });
  }),
);
