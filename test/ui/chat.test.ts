import { describe, expect, it } from "vitest";
import { withPage } from "../../src/adapters/ui/page/screens/chat/history.js";
import { markdownNodes } from "../../src/adapters/ui/page/screens/chat/markdown.js";
import { rowsOf } from "../../src/adapters/ui/page/screens/chat/rows.js";
import { advance, BLANK, settledRows } from "../../src/adapters/ui/page/screens/chat/transcript.js";
import { fc } from "../support/property.js";

const said = (role: string, text: string, timestamp = 0) => ({ role, content: [{ type: "text", text }], timestamp });
const pageOf = (messages: any[], sessionId = "s") => ({
  sessionId,
  messages,
  offset: 0,
  totalMessages: messages.length,
});
const read = (messages: any[], ended: string[] = [], id = "s") => ({ kind: "page", page: pageOf(messages, id), ended });
const agent = (runId, stream, data, ts = 0) => ({ kind: "agent", payload: { runId, stream, data, ts } });
const chat = (runId, state, more = {}) => ({ kind: "chat", payload: { runId, state, ...more } });
const replay = (...happenings: any[]) => happenings.reduce(advance, BLANK);
const line = (row) => `${row.kind} ${row.text ?? row.id}`;
const lines = (state) => [...settledRows(state), ...state.runs.flatMap(({ rows }) => rows)].map(line);

/** What a gateway stores and tells, in order, for turns with these numbers of tool calls. No two texts begin alike. */
const timeline = (turns: number[]) => {
  const steps: { stored?: any; told?: any }[] = [];
  const store = (message) => steps.push({ stored: { ...message, timestamp: steps.length } });
  turns.forEach((calls, turn) => {
    const tell = (stream, data) => steps.push({ told: agent(`r${turn}`, stream, data, steps.length) });
    tell("lifecycle", { phase: "start" });
    store(said("user", `${turn} asks`));
    for (let round = 0; round <= calls; round++) {
      const id = `${turn}.${round}:`;
      const call = round < calls ? [{ type: "toolCall", id, name: "t" }] : [];
      tell("thinking", { text: id, delta: id });
      tell("assistant", { text: id, delta: id });
      const content = [{ type: "thinking", thinking: id }, { type: "text", text: `${id} more` }, ...call];
      store({ role: "assistant", content });
      // The last delta is held back, and comes after its message is stored.
      tell("assistant", { text: `${id} more`, delta: " more" });
      if (round === calls) break;
      for (const phase of ["start", "update", "result"]) tell("tool", { phase, toolCallId: id, name: "t" });
      store({ role: "toolResult", toolCallId: id, content: [] });
    }
    tell("lifecycle", { phase: "end" });
    steps.push({ told: chat(`r${turn}`, "final", { message: said("assistant", `${turn}.${calls}: more`) }) });
  });
  return steps;
};

describe("a transcript", () => {
  it("shows nothing twice and ends as the history, whenever it joins and however reads and events interleave", () => {
    const turns = fc.array(fc.nat(2), { minLength: 1, maxLength: 3 });
    const leads = fc.array(fc.option(fc.nat(12), { freq: 2 }), { minLength: 80, maxLength: 80 });
    fc.assert(
      fc.property(turns, fc.nat(30), leads, (calls, missed, ahead) => {
        const steps = timeline(calls);
        let state = BLANK;
        let reached = 0;
        const storedBy = (step: number) => steps.slice(0, step).flatMap(({ stored }) => stored ?? []);
        const readAt = (step: number) => {
          reached = Math.max(reached, step);
          const ended = state.runs.flatMap(({ runId, isOver }) => (isOver ? runId : []));
          state = advance(state, read(storedBy(reached), ended) as any);
        };
        steps.forEach(({ told }, at) => {
          if (told && at >= missed) state = advance(state, told);
          const lead = ahead[at];
          if (typeof lead === "number") readAt(at + lead);
          const shown = lines(state).map((text) => text.replace(" more", ""));
          expect(shown).toEqual([...new Set(shown)]);
        });
        readAt(steps.length);
        expect([lines(state), state.runs]).toEqual([rowsOf(storedBy(steps.length), 0).map(line), []]);
      }),
    );
  });

  it("leaves the settled rows alone on a delta", () => {
    const before = replay(read([said("user", "Hi")]));
    const { history, remarks, progress } = advance(before, agent("r", "assistant", { text: "Yo", delta: "Yo" }) as any);
    expect([history === before.history, remarks === before.remarks, progress === before.progress]).not.toContain(false);
  });

  it("shows a message and an answer that repeat earlier ones", () => {
    const state = replay(
      read([said("user", "Hi"), said("assistant", "Yo")]),
      { kind: "sending", runId: "r", text: "Hi" },
      agent("r", "assistant", { text: "Yo", delta: "Yo" }),
    );
    expect(lines(state)).toEqual(["user Hi", "answer Yo", "user Hi", "answer Yo"]);
  });

  it("keeps in their place a side answer and a failure, which are never stored, until the session is reset", () => {
    const later = [said("user", "Later", 9)];
    const state = replay(
      read([]),
      { kind: "sending", runId: "a", text: "/btw why" },
      chat("a", "final", { message: said("assistant", "Because") }),
      chat("b", "error", { errorMessage: "No key" }),
      read([], ["a", "b"]),
      read(later),
    );
    expect(lines(state)).toEqual(["user /btw why", "answer Because", "problem No key", "user Later"]);
    expect(lines(advance(state, read([], [], "another") as any))).toEqual([]);
  });

  it("neither takes a later message for an unstored command, nor carries that over a reset, if reads are late", () => {
    const command = [
      read([]),
      { kind: "sending", runId: "a", text: "/note" },
      chat("a", "final", { message: said("assistant", "Kept", 1) }),
    ];
    const later = [said("user", "Later", 9)];
    expect(lines(replay(...command, read(later, ["a"])))).toContain("user /note");
    expect(lines(replay(...command, { kind: "reset" }, read(later, ["a"], "another")))).toEqual(["user Later"]);
  });

  it("ends a run whose end was missed, and does not revive one that has ended", () => {
    const state = replay(agent("a", "assistant", { text: "x" }), chat("b", "final"), read([], ["b"]), {
      kind: "active",
      runIds: ["b", "c"],
      known: ["a"],
    });
    expect(state.runs.filter(({ isOver }) => !isOver).map(({ runId }) => runId)).toEqual(["c"]);
  });

  it("makes only text of messages and events of any shape", () => {
    const some = (...likely: string[]) => fc.oneof(fc.constantFrom(...likely), fc.jsonValue({ maxDepth: 1 }));
    const block = fc.record({ type: some("text", "thinking", "toolCall"), text: some("x"), name: some("t") });
    const message = fc.record({
      role: some("user", "assistant", "toolResult"),
      content: fc.oneof(some("x"), fc.array(block)),
    });
    const payload = fc.record({
      runId: some("r"),
      stream: some("tool", "assistant", "lifecycle"),
      state: some("final", "error"),
      data: fc.oneof(some("x"), block),
      problem: fc.option(some("x")),
      message,
    });
    const event = fc.record({ kind: fc.constantFrom("agent", "chat"), payload });
    fc.assert(
      fc.property(fc.array(message), fc.array(event), (messages, events) => {
        const state = replay(read(messages), ...events);
        for (const row of [...settledRows(state), ...state.runs.flatMap(({ rows }) => rows)]) {
          expect(typeof (row.kind === "tool" ? row.name : row.text)).toBe("string");
        }
      }),
    );
  });
});

it("a history has each message at its position, whatever pages come", () => {
  const all = Array.from({ length: 60 }, (_, at) => said("user", String(at)));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(60), fc.nat(20), fc.nat(20))), (reads) => {
      let history: any;
      for (const [totalMessages, skipped, limit] of reads) {
        const offset = Math.min(skipped, totalMessages);
        const messages = all.slice(Math.max(0, totalMessages - offset - limit), totalMessages - offset);
        history = withPage(history, { sessionId: "s", messages, offset, totalMessages });
        expect(history.messages).toEqual(all.slice(history.start, history.end));
      }
    }),
  );
});

it("Markdown gives a few kinds of element, of bounded depth, and links only to the web", () => {
  const check = (node: any, depth = 0) => {
    if (Array.isArray(node)) for (const child of node) check(child, depth);
    if (!node?.props) return;
    const { children, href, title: _title, target: _target, rel: _rel, start: _start, ...others } = node.props;
    if (typeof node.type === "string")
      expect(node.type).toMatch(/^(a|p|[bh]r|h[34]|[ou]l|li|em|s|strong|code|pre|blockquote)$/);
    expect([others, depth < 70]).toEqual([{}, true]);
    if (node.type === "a") expect(href).toMatch(/^https?:\/\//);
    check(children, depth + 1);
  };
  const bits = [
    "[a](javascript:x)",
    "![a](http://h/i)",
    "<script>",
    "<mailto:a@b.c>",
    "//h.com",
    "# ",
    "> ",
    "1. ",
    "`",
    "**",
    "\n",
    "x",
  ];
  fc.assert(fc.property(fc.array(fc.constantFrom(...bits)), (parts) => check(markdownNodes(parts.join("")))));
  check(markdownNodes(`${"*".repeat(5000)}x${"*".repeat(5000)}`));
});
