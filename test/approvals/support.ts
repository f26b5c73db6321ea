import { vi } from "vitest";
import { echoTool, inline } from "../support/host.js";

export const QUESTION = { title: "Deploy", description: "Deploys to production." };

/** Hands out what was put in, in order, whichever side comes first. */
export const mailbox = <T = any>() => {
  const items: T[] = [];
  const takers: ((item: T) => void)[] = [];
  return {
    put: (item: T) => void (takers.shift() ?? items.push.bind(items))(item),
    next: () => new Promise<T>((take) => (items.length > 0 ? take(items.shift() as T) : takers.push(take))),
  };
};

/** An approver that the test answers by hand: `next()` gives `{ request, signal, answer }`. */
export const manualApprover = () => {
  const { put, next } = mailbox();
  return { next, approver: (request, { signal }) => new Promise((answer) => put({ request, signal, answer })) };
};

/** The tool `deploy`, and the plugin `guard`, which asks about every call. `heard` is what `onResolution` was told. */
export const guarded = (request = {}, answer = {}) => {
  const heard: string[] = [];
  const execute = vi.fn(echoTool("deploy").execute);
  const onResolution = (word) => void heard.push(word);
  const guard = inline("guard", (api) =>
    api.on("before_tool_call", () => ({ ...answer, requireApproval: { ...QUESTION, onResolution, ...request } })),
  );
  return { heard, execute, plugins: [guard], tools: [echoTool("deploy", { execute })] };
};
