import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { toolOf } from "../hosts/plugins.mjs";

const WORD = "claw";
const ANSWER_LIMIT_MS = 120_000;

/** Calls the first plugin's tool over kept-alive connections. Any answer but the right one rejects. */
export const toolClient = ({ name, port, token }) => {
  const options = {
    host: "127.0.0.1",
    port,
    path: "/tools/invoke",
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    agent: new Agent({ keepAlive: true }),
    timeout: ANSWER_LIMIT_MS,
  };
  const invoke = async (args) => {
    const sent = request(options).end(JSON.stringify({ tool: toolOf(0), args: { text: WORD, ...args } }));
    sent.on("timeout", () => sent.destroy(new Error(`${name} did not answer a call in ${ANSWER_LIMIT_MS} ms.`)));
    const [response] = await once(sent, "response");
    const body = await text(response);
    const result = response.statusCode === 200 ? JSON.parse(body).result : undefined;
    if (result?.content[0].text !== WORD) throw new Error(`${name} answered ${response.statusCode}: ${body}`);
    return result;
  };
  return {
    call: () => invoke({}),
    /** How often each plugin's hook has run, this call included. */
    hookRuns: async () => (await invoke({ counts: true })).details,
    close: () => options.agent.destroy(),
  };
};
