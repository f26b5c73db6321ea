import { setImmediate as tick } from "node:timers/promises";
import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { McpError } from "../../src/domain/mcp/errors.js";
import { inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { bearer, MINUTE, onClock, resolver, SECOND } from "./host.js";

const MOST = 2;

/** The last two share a sender id, on two channels. */
const PEOPLE = [
  { requesterSenderId: "ann" },
  { requesterSenderId: "bob" },
  { requesterSenderId: "7", messageChannel: "irc" },
  { requesterSenderId: "7", messageChannel: "sms" },
];

const who = fc.nat(PEOPLE.length - 1);
const act = (type: string, more = {}) => fc.record({ type: fc.constant(type), ...more });
const mood = fc.constantFrom("well", "revoked", "throws", "hangs", "slow", "junk");
const step = fc.oneof(
  {
    weight: 8,
    arbitrary: act("call", { who, session: fc.nat(1), isHeld: fc.boolean(), times: fc.constantFrom(1, 1, 3) }),
  },
  {
    weight: 6,
    arbitrary: act("wait", { ms: fc.constantFrom(1, 9 * SECOND, MINUTE, 5 * MINUTE - 1, 5 * MINUTE, 20 * MINUTE) }),
  },
  { weight: 2, arbitrary: act("release") },
  { weight: 2, arbitrary: act("rotate", { who }) },
  { weight: 2, arbitrary: act("mood", { who, mood }) },
  // Single steps seldom line up to a change under an open connection, or to more calls at once than there is room for.
  { weight: 2, arbitrary: act("lapse", { who, mood }) },
  act("crowd"),
  act("call", { who: fc.constant(-1), session: fc.nat(1), times: fc.constant(1) }),
  act("answer"),
  act("hangUp", { who }),
  act("loseReply"),
  act("reload"),
  act("restart"),
);

/** Lets everything run that waits for neither the clock nor the test. Fingerprints are made on other threads. */
const rest = async () => {
  for (let round = 0; round < 3; round++)
    await Promise.all([crypto.subtle.digest("SHA-256", new Uint8Array()), tick()]);
};

/** Plays a history on the real host, against a credential store and a server that note each rule that is broken. */
const play = async (history: any[]) => {
  const broken: string[] = [];
  const insist = (holds: boolean, rule: string) => void (holds || broken.push(rule));
  const people = PEOPLE.map((requester, index) => ({
    requester,
    index,
    version: 0,
    mood: "well",
    /** What the resolver last answered in time, and when it had been asked. */
    granted: undefined as { token: string; at: number } | undefined,
    askedAt: undefined as number | undefined,
  }));
  const tokenOf = ({ index, version }) => `token-of-${index}-number-${version}`;
  const transports = new Set<{ token: string; hangUp: () => void }>();
  const [late, held]: (() => void)[][] = [[], []];
  let losesReply = false;
  let served = 0;

  const connect = (endpoint, { onLost }) =>
    Effect.gen(function* () {
      insist(endpoint.url === "https://mail.invalid/mcp", "the placeholder is never connected");
      const token = endpoint.headers.Authorization?.slice("Bearer ".length);
      const gone = new McpError({ code: "mcp_connection_lost", message: "Gone.", fix: "", serverName: "mail" });
      const transport = { token, hangUp: () => onLost(gone) };
      transports.add(transport);
      insist(transports.size <= MOST, "the cache keeps to its bound");
      yield* Effect.addFinalizer(() => Effect.sync(() => transports.delete(transport)));
      const request = ({ params }) =>
        Effect.suspend(() => {
          const granted = people[params.arguments.who]?.granted;
          insist(
            token.startsWith(`token-of-${params.arguments.who}-`),
            "a call carries its own requester's credentials",
          );
          insist(granted?.token === token, "a call carries the credentials that were last resolved");
          insist(world.now() - (granted?.at ?? -Infinity) < 5 * MINUTE, "credentials were validated within 5 minutes");
          insist(transports.has(transport), "a closed transport is not used");
          served++;
          const reply = Effect.succeed({ content: [{ type: "text", text: token }] });
          if (params.arguments.isSlow) return Effect.delay(reply, SECOND);
          if (!losesReply) return reply;
          losesReply = false;
          return Effect.zipRight(Effect.sleep(20 * SECOND), gone);
        });
      const tools = [{ name: "read", inputSchema: { type: "object" } }];
      return { list: Effect.succeed({ tools, resources: false, prompts: false }), request };
    });
  const world = await onClock({ connect } as any);

  let epoch = 0;
  const resolve = async (requester) => {
    const person = people.find((other) => JSON.stringify(other.requester) === JSON.stringify(requester));
    if (!person) return void broken.push("a resolver hears only of a trusted requester");
    const [at, mood, token, asked] = [world.now(), person.mood, tokenOf(person), epoch];
    insist(at - (person.askedAt ?? -Infinity) >= 10 * SECOND, "one resolve is in flight for a requester");
    person.askedAt = at;
    person.granted = undefined;
    if (mood === "hangs") await new Promise(() => {});
    if (mood === "slow") await new Promise<void>((answer) => late.push(answer));
    if (asked === epoch && world.now() - at < 10 * SECOND) {
      person.askedAt = undefined;
      if (mood === "well" || mood === "slow") person.granted = { token, at };
    }
    if (mood === "throws") throw new Error("The vault is down.");
    return mood === "revoked" ? null : bearer(mood === "junk" ? "ftp://x" : "https://mail.invalid/mcp", token);
  };
  // As an approval does, it keeps a call between the finding of its tool and its running.
  const gate = inline("gate", (api) =>
    api.on("before_tool_call", ({ params }) => params.isHeld && new Promise<void>((go) => held.push(go)), {
      timeoutMs: 10 * MINUTE,
    }),
  );
  const config = {
    gateway: { drainTimeoutMs: 0 },
    mcp: {
      maxConnections: MOST,
      servers: { mail: { url: "https://placeholder.invalid", headers: { Authorization: "Bearer shared" } } },
    },
  };
  const start = () => world.start({ config, plugins: [resolver(resolve), gate] });
  const anew = async (change: () => Promise<unknown>) => {
    epoch++;
    for (const person of people) person.askedAt = undefined;
    await change();
  };
  let host = await start();
  const call = (index: number, more = {}, session = 0) =>
    host.invoke("mail__read", { who: index, ...more }, { ...PEOPLE[index], sessionKey: `agent:main:s${session}` });

  const perform = {
    call: ({ who, session, isHeld, times }) => {
      for (let count = 0; count < times; count++) call(who, { isHeld }, session).catch(() => {});
    },
    crowd: () => people.map(({ index }) => call(index, { isSlow: true }).catch(() => {})),
    lapse: async ({ who, mood }) => {
      for (const next of ["well", mood]) {
        people[who].mood = next;
        await world.adjust(5 * MINUTE);
        perform.call({ who, session: 0, isHeld: false, times: 1 });
        await rest();
      }
    },
    wait: ({ ms }) => world.adjust(ms),
    release: () => held.splice(0).map((go) => go()),
    answer: () => late.splice(0).map((answer) => answer()),
    rotate: ({ who }) => people[who].version++,
    mood: ({ who, mood }) => Object.assign(people[who], { mood }),
    hangUp: ({ who }) => [...transports].find(({ token }) => token.startsWith(`token-of-${who}-`))?.hangUp(),
    loseReply: () => {
      losesReply = true;
    },
    reload: () => anew(() => host.reload("vault")),
    restart: () =>
      anew(async () => {
        await host.close();
        insist(transports.size === 0, "closing leaves no transport");
        host = await start();
      }),
  };
  for (const next of history) {
    await perform[next.type](next);
    await rest();
  }

  // Whatever has happened, everyone is served with their newest credentials once the old ones have lapsed.
  perform.release();
  await rest();
  await world.adjust(5 * MINUTE);
  await rest();
  losesReply = false;
  for (const person of people) {
    person.mood = "well";
    insist((await call(person.index)).content[0].text === tokenOf(person), "a requester recovers");
  }
  await world.adjust(16 * MINUTE);
  await rest();
  insist(transports.size === 0, "idle transports are closed");
  await host.close();
  return { broken: [...new Set(broken)], served };
};

it("gives no call another requester's credentials, or lapsed ones, in any history", async () => {
  let served = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 40 }), async (history) => {
      const outcome = await play(history);
      served += outcome.served - PEOPLE.length;
      if (outcome.broken.length > 0) throw new Error(`Broken: ${outcome.broken.join("; ")}`);
    }),
    { numRuns: 30 },
  );
  expect(served).toBeGreaterThan(100);
});
