import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { inline } from "../support/host.js";
import { ALL, expected } from "./expected.js";
import { EVENT, openHost, scripted } from "./support.js";

const settings = [undefined, true, false];
const grants = [true, false].flatMap((bundled) =>
  settings.flatMap((prompt) => settings.map((conversation) => ({ bundled, prompt, conversation }))),
);

it.scoped.each(grants)(
  "gates every hook: bundled $bundled, prompt injection $prompt, conversation access $conversation",
  ({ bundled, prompt, conversation }) =>
    Effect.gen(function* () {
      const ran = new Set();
      const register = (api) => ALL.map((hook) => api.on(hook, () => void ran.add(hook)));
      const hooks = JSON.parse(JSON.stringify({ allowPromptInjection: prompt, allowConversationAccess: conversation }));
      const host = yield* openHost([inline("p", register, {}, bundled)], { p: { hooks } });
      const lacking = {
        conversation: (bundled ? conversation === false : conversation !== true) && "allowConversationAccess",
        prompt: prompt === false ? "allowPromptInjection" : conversation === false && "allowConversationAccess",
      };
      for (const hook of ALL) {
        const grant = lacking[expected[hook].gate as string];
        yield* host.hooks.run(hook, EVENT, {});
        expect(ran.has(hook), hook).toBe(!grant);
        expect(
          host
            .diagnostics()
            .filter((it) => it.registration === `on(${hook})` && it.code === "registration_not_granted"),
        ).toMatchObject(grant ? [{ level: "warn", fix: `Set plugins.entries.p.hooks.${grant} to true.` }] : []);
      }
    }),
);

it.scoped("keeps only the model overrides of before_agent_start from a plugin that may not write the prompt", () =>
  Effect.gen(function* () {
    const host = yield* scripted("before_agent_start", {}, { p1: { hooks: { allowPromptInjection: false } } });
    const { result } = yield* host.run([
      () => ({ prependContext: "allowed" }),
      () => ({ prependContext: "no", systemPrompt: "no", toolsAllow: [], modelOverride: "small" }),
    ]);
    expect(result).toEqual({ prependContext: "allowed", modelOverride: "small" });
  }),
);

/** Whether a handler with these options is called. */
const isCalled = (hook: string, options: object, event: object, context = {}) =>
  Effect.gen(function* () {
    let called = false;
    yield* (yield* scripted(hook, options)).run(
      [
        () => {
          called = true;
        },
      ],
      event,
      context,
    );
    return called;
  });

describe.each(["before_tool_call", "after_tool_call"])("the matcher of %s", (hook) => {
  it.scoped.each([
    [["read", "exec"], "exec", true],
    [["read"], "read_file", false],
    [[" Exec "], "EXEC", true],
    [["exec"], "bash", true],
    [undefined, "anything", true],
  ])("%j", ([matcher, toolName, wanted]) =>
    Effect.map(isCalled(hook, { matcher }, { ...EVENT, toolName }), (called) => expect(called).toBe(wanted)),
  );

  it.scoped.each([[[]], [["*"]], [["web_*"]], [[" "]], ["exec"]])("is refused aloud when it is %j", ([matcher]) =>
    Effect.map(openHost([inline("p", (api) => api.on(hook, () => {}, { matcher }))]), (host) =>
      expect(host.diagnostics()).toMatchObject([
        { code: "registration_invalid", message: expect.stringContaining("options.matcher") },
      ]),
    ),
  );
});

it.scoped.each([
  ["before_agent_reply", { eligibleTriggers: ["cron", "user"] }, { trigger: "user" }, true],
  ["before_agent_reply", { eligibleTriggers: ["cron"] }, { trigger: "user" }, false],
  ["before_agent_reply", { eligibleTriggers: [] }, { trigger: "user" }, true],
  ["before_agent_reply", { eligibleTriggers: "cron" }, { trigger: "user" }, true],
  ["before_agent_reply", { eligibleTriggers: ["cron", "unheard-of"] }, { trigger: "user" }, true],
  ["reply_dispatch", { eligibleDispatchKinds: ["acp"] }, { dispatchKind: "acp" }, true],
  ["reply_dispatch", { eligibleDispatchKinds: ["acp"] }, { dispatchKind: "agent" }, false],
  ["reply_dispatch", { eligibleDispatchKinds: ["acp"] }, {}, true],
  ["reply_dispatch", { eligibleDispatchKinds: [] }, { dispatchKind: "agent" }, true],
  ["before_prompt_build", { requiresToolAuthority: true }, {}, false],
  ["before_prompt_build", { requiresToolAuthority: true }, { toolAuthority: {} }, true],
  ["message_sending", { matcher: ["exec"], eligibleTriggers: ["cron"] }, { trigger: "user" }, true],
])("judges a handler's eligibility: %j", ([hook, options, context, wanted]: any) =>
  Effect.map(isCalled(hook, options, EVENT, context), (called) => expect(called).toBe(wanted)),
);

it.scoped("runs deactivate's handlers among gateway_stop's, by priority", () =>
  Effect.gen(function* () {
    const ran: string[] = [];
    const host = yield* openHost([
      inline("p", (api) => {
        api.on("gateway_stop", () => void ran.push("new"));
        api.on("deactivate", () => void ran.push("old"), { priority: 1 });
      }),
    ]);
    yield* host.hooks.run("gateway_stop", {}, {});
    expect(ran).toEqual(["old", "new"]);
  }),
);

it.scoped("runs a function that was registered twice, twice", () =>
  Effect.gen(function* () {
    const handler = () => ({ appendContext: "again" });
    const host = yield* openHost([inline("p", (api) => [1, 2].map(() => api.on("agent_turn_prepare", handler)))]);
    expect((yield* host.hooks.run("agent_turn_prepare", EVENT, {})).result).toEqual({
      appendContext: "again\n\nagain",
    });
  }),
);

it.scoped("offers a claim to one plugin alone when asked to", () =>
  Effect.gen(function* () {
    const claims = (id) => inline(id, (api) => api.on("inbound_claim", () => ({ handled: true })));
    const { hooks } = yield* openHost([claims("other"), claims("bound")]);
    expect((yield* hooks.run("inbound_claim", EVENT, {}, { pluginId: "bound" })).endedBy).toBe("bound");
    expect((yield* hooks.run("inbound_claim", EVENT, {}, { pluginId: "gone" })).result).toBeUndefined();
  }),
);
