import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect, it } from "vitest";
import { TerminalApprover } from "../../src/adapters/approvals/terminal-approver.js";
import { refusal, startHost } from "../support/host.js";
import { guarded } from "./support.js";

const atTerminal = async (request = {}) => {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
  const person = new TerminalApprover(input, output);
  const lab = guarded(request);
  const host = await startHost({ plugins: lab.plugins, tools: lab.tools, approver: person.approve });
  /** What was printed since the last look, once it ends as `pattern` says. */
  const sees = async (pattern: RegExp) => {
    let text = output.read() ?? "";
    while (!pattern.test(text)) {
      await once(output, "readable");
      text += output.read() ?? "";
    }
    return text;
  };
  return { ...lab, person, input, sees, invoke: (options = {}) => host.tools.invoke("deploy", {}, options) };
};

const ASKED = /\[n\]o: $/;

it("asks again until it gets an answer that is on offer", async () => {
  const { invoke, input, sees, heard } = await atTerminal({ allowedDecisions: ["allow-once"], description: "a\nb" });
  const call = invoke();
  expect(await sees(ASKED)).toMatch(
    /plugin guard, tool deploy.*\n {2}\| Deploy\n {2}\| a\n {2}\| b\nAllow\? \[y\]es, once \/ \[n/,
  );
  for (const line of ["", "a", "yes please"]) {
    input.write(`${line}\n`);
    await sees(ASKED);
  }
  input.write(" Y \n");
  await call;
  expect(heard).toEqual(["allow-once"]);
});

it("takes requests in turn, and denies them once input has ended", async () => {
  const { invoke, input, sees, heard } = await atTerminal();
  const calls = Promise.allSettled([invoke(), invoke(), invoke()]);
  await sees(ASKED);
  input.write("a\n");
  await sees(ASKED);
  input.end();
  await calls;
  expect(heard).toEqual(["allow-always", "deny", "deny"]);
});

it("gives a yes that was typed early, or meant for a request that has ended, to no other request", async () => {
  const { person, invoke, input, sees, execute } = await atTerminal();
  const typed = once(person.listen(), "line");
  input.write("y\n");
  await typed;
  const caller = new AbortController();
  const first = refusal(invoke({ signal: caller.signal }));
  await sees(ASKED);
  const second = refusal(invoke());
  caller.abort();
  await sees(/has ended.*Press Enter to see it\. $/s);
  input.write("y\n");
  await sees(ASKED);
  input.write("n\n");
  await first;
  expect((await second).code).toBe("tool_approval_denied");
  expect(execute).not.toHaveBeenCalled();
});
